"""Prints, as JSON, what the environment that it runs in holds."""

import json
import sys
from importlib import metadata

found = {(each.metadata["Name"], each.version) for each in metadata.distributions()}
packages = [{"name": name, "version": version} for name, version in found if name and version]
packages.sort(key=lambda package: (package["name"].lower(), package["version"]))
print(json.dumps({"python": sys.version.split()[0], "packages": packages}))
