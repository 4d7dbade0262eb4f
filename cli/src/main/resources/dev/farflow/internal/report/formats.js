// Figures in the same units as the command prints.
/* exported count, formatBytes, formatMillis, formatMoment, formatRate, percent, whole */

const whole = number => Math.round(number).toLocaleString('en');

const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;

const percent = (part, total) => `${(total ? 100 * part / total : 0).toFixed(1)}%`;

function formatBytes(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  let amount = bytes / 1000;
  let prefix = 0;
  for (; amount >= 999.5; prefix++) amount /= 1000;
  return `${amount.toFixed(amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2)} ${'kMGTPE'[prefix]}B`;
}

function formatMillis(millis) {
  if (millis < 999.5) return `${Math.round(millis)} ms`;
  if (millis < 59950) return `${(millis / 1000).toFixed(1)} s`;
  const seconds = Math.round(millis / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A moment of the run, with as many digits as tell apart moments that lie a step apart. */
function formatMoment(millis, step) {
  const digits = step >= 1000 ? 0 : step >= 100 ? 1 : step >= 10 ? 2 : 3;
  const seconds = (millis % 60000 / 1000).toFixed(digits);
  const minutes = Math.floor(millis / 60000);
  if (!minutes) return `${seconds} s`;
  const clock = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}`;
  return `${clock}:${seconds.padStart(digits ? digits + 3 : 2, '0')}`;
}

const formatRate = bytesPerSecond => formatBytes(Math.round(8 * bytesPerSecond)).replace('B', 'bit/s');
