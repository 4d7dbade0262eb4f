"""Turns a Pod's manifest into the plan by which the stand-in kubelet starts its container."""

import base64
import os
import re
import shutil
from pathlib import Path

from cluster import Json, Node, Refused

IMAGE_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
IMAGE_WITHOUT_JAVA = "debian:12"


class Waiting(Exception):
    """The container cannot start yet. `reason` is for its status, and `event` is the reason of the Event."""

    def __init__(self, reason: str, event: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.event, self.message = reason, event, message


def expand(text: str, variables: dict[str, str]) -> str:
    """$(NAME) is the variable's value, if there is one, and $$ is $."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[0] == "$$" else variables.get(m[1], m[0]), text)


class Planner:
    def __init__(self, node: Node, manifest: Json, folder: Path) -> None:
        self.node, self.manifest, self.folder = node, manifest, folder
        self.name, self.namespace = manifest["metadata"]["name"], manifest["metadata"]["namespace"]
        self.spec = manifest["spec"]
        self.container = self.spec["containers"][0]

    def plan(self) -> Json:
        mounts = self._own_files() + self._volumes()
        image = self.container["image"]
        if image.startswith("missing"):
            raise Waiting("ErrImagePull", "Failed", f'failed to pull and unpack image "{image}": not found')
        try:
            if len(self.spec["containers"]) > 1 or "initContainers" in self.spec:
                raise Refused("the stand-in kubelet runs only Pods of one container")
            variables = self._variables()
        except Refused as refusal:
            raise Waiting("CreateContainerConfigError", "Failed", str(refusal)) from None
        path = IMAGE_PATH
        java = shutil.which("java", path=f"{os.environ['JAVA_HOME']}/bin" if os.environ.get("JAVA_HOME") else None)
        if java and image != IMAGE_WITHOUT_JAVA:
            # It may lie in a folder that the Pod does not see.
            jdk = Path(java).resolve().parents[1]
            mounts.append((str(jdk), str(jdk), True))
            path = f"{jdk}/bin:{path}"
        hostname = self.spec.get("hostname", self.name)[:63]
        words = self.container.get("command", []) + self.container.get("args", [])
        return {
            "command": [expand(word, variables) for word in words] or ["bash"],
            "environment": {"PATH": path, "HOSTNAME": hostname, "HOME": "/root", **variables},
            "directory": self.container.get("workingDir", "/"),
            "hostname": hostname,
            "hosts": Path("/etc/hosts").read_text() + f"{self.node.address} {hostname}\n",
            "layer": str(self._made(self.folder / "layer")),
            "mounts": sorted(mounts, key=lambda mount: len(Path(mount[1]).parts)),
            "hidden": [f"{folder}/java" for folder in IMAGE_PATH.split(":")] + ["/usr/lib/jvm"]
            if image == IMAGE_WITHOUT_JAVA else [],
        }

    def _variables(self) -> dict[str, str]:
        variables: dict[str, str] = {}
        for source in self.container.get("envFrom", []):
            kind = "secret" if "secretRef" in source else "configMap"
            for key, value in self._data(kind, source[f"{kind}Ref"]).items():
                variables[source.get("prefix", "") + key] = os.fsdecode(value)
        for entry in self.container.get("env", []):
            source = entry.get("valueFrom")
            text = self._value_from(source) if source else expand(entry.get("value", ""), variables)
            if text is not None:
                variables[entry["name"]] = text
        return variables

    def _value_from(self, source: Json) -> str | None:
        if "fieldRef" in source:
            field = source["fieldRef"]["fieldPath"]
            if field.startswith("status."):
                return self.node.address
            part, name, *key = re.split(r"\.|\['", field.removesuffix("']"), maxsplit=2)
            return str(self.manifest[part].get(name, {}).get(key[0], "") if key else self.manifest[part][name])
        for kind in "secret", "configMap":
            if reference := source.get(f"{kind}KeyRef"):
                value = self._data(kind, reference).get(reference["key"])
                if value is None and not reference.get("optional"):
                    raise Refused(f"couldn't find key {reference['key']} in {kind} {reference['name']}")
                return None if value is None else os.fsdecode(value)
        raise Refused(f"the stand-in kubelet has no {', '.join(source)}")

    def _data(self, kind: str, reference: Json) -> dict[str, bytes]:
        name = reference.get("secretName") or reference["name"]
        try:
            data = self.node.call("GET", f"namespaces/{self.namespace}/{kind.lower()}s/{name}").get("data", {})
        except Refused:
            if reference.get("optional"):
                return {}
            raise Refused(f'{kind.lower()} "{name}" not found') from None
        return {key: base64.b64decode(text) if kind == "secret" else text.encode() for key, text in data.items()}

    def _own_files(self) -> list[tuple[str, str, bool]]:
        self._made(self.folder / "volumes/.tmp").chmod(0o1777)
        (self.folder / "message").touch()
        return [(str(self.folder / "volumes/.tmp"), "/tmp", False),
                (str(self._made(self.folder / "volumes/.home")), "/root", False),
                (str(self.folder / "message"), self.container["terminationMessagePath"], False)]

    def _volumes(self) -> list[tuple[str, str, bool]]:
        """Each is its source, its place in the Pod, and whether it is read-only."""
        volumes = {volume["name"]: volume for volume in self.spec.get("volumes", [])}
        mounts = []
        for mount in self.container.get("volumeMounts", []):
            volume = volumes[mount["name"]]
            # The service account's token, which every Pod is given.
            if mount["name"].startswith("kube-api-access-"):
                continue
            try:
                source = self._source(volume) / mount.get("subPath", "")
                if not source.exists():
                    source.mkdir(parents=True, exist_ok=True)
            except (Refused, OSError) as error:
                message = f'MountVolume.SetUp failed for volume "{volume["name"]}" : {error}'
                raise Waiting("ContainerCreating", "FailedMount", message) from None
            read_only = mount.get("readOnly") or volume.get("persistentVolumeClaim", {}).get("readOnly")
            mounts.append((str(source), mount["mountPath"], bool(read_only or volume.keys() & {"secret", "configMap"})))
        return mounts

    def _source(self, volume: Json) -> Path:
        folder: Path = self.folder / "volumes" / volume["name"]
        if "emptyDir" in volume:
            self._made(folder).chmod(0o777)
            return folder
        if "persistentVolumeClaim" in volume:
            return self.node.claim_folder(self.namespace, volume["persistentVolumeClaim"]["claimName"])
        if "hostPath" in volume:
            return self._host_path(Path(volume["hostPath"]["path"]), volume["hostPath"].get("type", ""))
        for kind in "secret", "configMap":
            if kind in volume:
                return self._write_keys(folder, volume[kind], self._data(kind, volume[kind]))
        raise Refused("the stand-in kubelet has no volumes of this kind")

    def _host_path(self, path: Path, kind: str) -> Path:
        if path.exists():
            return path
        if kind not in ("", "DirectoryOrCreate"):
            raise Refused(f"hostPath type check failed: {path} is not a {kind.lower()}")
        # A new folder must not outlive the testbed.
        return path if path.is_relative_to(self.node.testbed) else self.node.folder / "paths" / path.relative_to("/")

    def _write_keys(self, folder: Path, volume: Json, data: dict[str, bytes]) -> Path:
        for item in volume.get("items") or [{"key": key, "path": key} for key in data]:
            if item["key"] in data:
                file = folder / item["path"]
                self._made(file.parent)
                file.write_bytes(data[item["key"]])
                file.chmod(item.get("mode", volume["defaultMode"]))
            elif not volume.get("optional"):
                raise Refused(f"references non-existent key: {item['key']}")
        return folder

    @staticmethod
    def _made(folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        return folder
