"""The little that the oracle reads from a template's files itself, to save runs of Terraform."""

import json
import re
from pathlib import Path

HEADER = re.compile(
    r'^[ \t]*(?:resource\s+"?(?P<script>coder_script)"?|module)\s+"?(?P<name>[\w-]+)"?\s*\{',
    re.MULTILINE,
)
# A block on one line, or one that ends with a brace in the first column.
VARIABLE = re.compile(
    r'^variable\s+"?([\w-]+)"?\s*\{([^\n]*\}[ \t]*$|.*?^\})', re.MULTILINE | re.DOTALL
)
TYPE = re.compile(r"(?:^|\n)\s*type\s*=")


def native_text(folder: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8-sig") for path in sorted(folder.glob("*.tf")))


def all_text(folder: Path) -> str:
    """Every configuration file at or below `folder`."""
    files = [*folder.rglob("*.tf"), *folder.rglob("*.tf.json")]
    return "\n".join(path.read_text(encoding="utf-8-sig") for path in files if path.is_file())


def selectable(folder: Path) -> list[str]:
    """The addresses of one module's scripts and calls."""
    found = [f"{m['script'] or 'module'}.{m['name']}" for m in HEADER.finditer(native_text(folder))]
    for path in folder.glob("*.tf.json"):
        document = json.loads(path.read_text(encoding="utf-8-sig"))
        for resources in merged(document.get("resource")):
            found += [f"coder_script.{n}" for s in merged(resources.get("coder_script")) for n in s]
        found += [f"module.{name}" for calls in merged(document.get("module")) for name in calls]
    return found


def merged(level: object) -> list[dict[str, object]]:
    """Terraform's JSON allows a list of objects wherever it allows one."""
    objects = level if isinstance(level, list) else [level]
    return [one for one in objects if isinstance(one, dict)]


def declared(root: Path) -> dict[str, list[str]]:
    """What a selector can name in each installed module, by its call names joined with dots."""
    manifest = root / ".terraform" / "modules" / "modules.json"
    modules = json.loads(manifest.read_text())["Modules"] if manifest.exists() else []
    folders = {"": "."} | {module["Key"]: module["Dir"] for module in modules}
    return {key: selectable(root / folder) for key, folder in folders.items()}


def untyped_variables(root: Path) -> list[str]:
    blocks = VARIABLE.findall(native_text(root))
    typed = {name for name, body in blocks if TYPE.search(body)}
    return sorted({name for name, _ in blocks} - typed)


def emptied_lists(root: Path) -> list[str]:
    """Coder's CLI sends an empty list in an HCL tfvars file as null."""
    texts = [path.read_text(encoding="utf-8-sig") for path in root.glob("terraform.tfvars")]
    names = re.findall(r"^([\w-]+) *= *\[\]$", "\n".join(texts), re.MULTILINE)
    return [f"-var={name}=null" for name in names]
