"""The stand-in kubelet's node: its folders, and its calls to the API server."""

import http.client
import json
import logging
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class Refused(Exception):
    """The API server's answer was an error."""


class Node:
    def __init__(self, testbed: Path, site: str, name: str, address: str) -> None:
        self.testbed, self.site, self.name, self.address = testbed, site, name, address
        self.folder = testbed / "hosts" / name
        self.keys = testbed / "sites" / site / "kubernetes"
        self._tls = ssl.create_default_context(cafile=self.keys / "cert.pem")
        self._token = (self.keys / "admin.token").read_text().strip()

    def claim_folder(self, namespace: str, claim: str) -> Path:
        return self.testbed / "sites" / self.site / "claims" / namespace / claim

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        with self._request(method, path, body) as response:
            answer: Json = json.load(response)
            return answer

    def tell(self, method: str, path: str, body: Json) -> None:
        """Insists until the API server answers. A refusal is only logged: as a rule, the object is gone."""
        while True:
            try:
                self.call(method, path, body)
                return
            except Refused as refusal:
                logging.warning("%s %s: %s", method, path, refusal)
                return
            except (OSError, http.client.HTTPException):
                time.sleep(1)

    def watch(self, kind: str, selector: str = "") -> Iterator[tuple[Json, bool]]:
        """Yields each object now and whenever it changes, and whether it is gone."""
        path = f"{kind}?fieldSelector={selector}"
        known: dict[str, Json] = {}
        while True:
            try:
                listing = self.call("GET", path)
                before, known = known, {item["metadata"]["uid"]: item for item in listing["items"]}
                yield from ((item, True) for uid, item in before.items() if uid not in known)
                yield from ((item, False) for item in known.values())
                version = listing["metadata"]["resourceVersion"]
                with self._request("GET", f"{path}&watch=1&resourceVersion={version}") as events:
                    for event in map(json.loads, events):
                        if event["type"] == "ERROR":
                            break
                        item, gone = event["object"], event["type"] == "DELETED"
                        known[item["metadata"]["uid"]] = item
                        if gone:
                            del known[item["metadata"]["uid"]]
                        yield item, gone
            except (OSError, ValueError, http.client.HTTPException, Refused) as error:
                logging.warning("watching %s: %s", kind, error)
                time.sleep(1)

    @contextmanager
    def _request(self, method: str, path: str, body: Json | None = None) -> Iterator[http.client.HTTPResponse]:
        kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": kind}
        with closing(http.client.HTTPSConnection(self.site, 6443, context=self._tls)) as connection:
            connection.request(method, f"/api/v1/{path}", json.dumps(body).encode() if body else None, headers)
            response = connection.getresponse()
            if response.status >= 300:
                raise Refused(json.load(response).get("message"))
            yield response
