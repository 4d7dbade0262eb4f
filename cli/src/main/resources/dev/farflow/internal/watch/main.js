// Asks farflow watch for news, and shows it.
/* global el, identity, keyed, livePage, patch, readRun, replaceKeepingSections, runHeader, runSections, whole */

const POLL_MILLIS = 1000;
const REPLY_MILLIS = 15000;
const REPORT_MILLIS = 120000;
const OVERDUE_MILLIS = 10000;

const token = new URLSearchParams(location.search).get('token');
let shownReport;
let lastContact = new Date();

const ask = (path, millis) => fetch(path, {headers: {Authorization: `Bearer ${token}`}, signal: AbortSignal.timeout(millis)});

/** Undefined if there is no whole reply, and otherwise its status and, for a success, its data. */
async function read(path, millis) {
  try {
    const reply = await ask(path, millis);
    return {status: reply.status, data: reply.ok && await reply.json()};
  } catch {
    return undefined;
  }
}

function notify(text) {
  const notice = document.getElementById('notice');
  if (notice.textContent !== text) notice.textContent = text;
  document.body.classList.toggle('stale', text !== '');
}

function display(title, fresh) {
  const shown = document.querySelector('main');
  document.title = `${title} · Farflow watch`;
  if (identity(shown) === identity(fresh)) patch(shown, fresh); else replaceKeepingSections(shown, fresh);
}

async function displayReport(id) {
  // If a new run has begun meanwhile, this report is gone, and the next news tells of that run.
  const data = id !== shownReport && (await read(`reports/${id}`, REPORT_MILLIS))?.data;
  if (data) {
    const run = readRun(data.runs[0], data.words);
    display(`${run.status} · ${run.workflow}`, keyed(el('main', runHeader(run), runSections(run)), id));
    shownReport = id;
  }
}

async function displayNews({known, live, report, problem, overdue}) {
  if (report) {
    await displayReport(report);
  } else if (live) {
    shownReport = undefined;
    display(`${whole(live.done)}/${whole(live.total)} · ${live.workflow}`, livePage(live));
  } else {
    shownReport = undefined;
    display('No run', el('main.idle', el('h1', known && !problem ? 'No run has begun here yet' : 'Looking for a run'),
      el('p.muted', 'This page will show one as soon as ', el('code', 'farflow run'), ' starts it.')));
  }
  notify(problem ? `Cannot read the run: ${problem}. Trying again.`
    : overdue > OVERDUE_MILLIS ? 'The run is slow to answer, so this page may be out of date. Still waiting.' : '');
}

async function update() {
  const reply = await read('state', REPLY_MILLIS);
  if (reply?.data) {
    lastContact = new Date();
    await displayNews(reply.data);
  } else if (reply?.status === 401) {
    notify('Lost contact: farflow watch was started again. Open the new address that it printed.');
  } else {
    notify(`Lost contact with farflow watch at ${lastContact.toLocaleTimeString('en-GB')}, so this page is out of date. Trying again.`);
  }
}

/** A page that nobody sees asks nothing. */
async function follow() {
  try {
    if (!document.hidden) await update();
  } finally {
    setTimeout(follow, POLL_MILLIS);
  }
}

follow();
