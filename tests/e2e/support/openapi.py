"""Holds every reply that any test gets to the OpenAPI document."""

import functools
import re
from urllib.parse import urlsplit

import jsonschema
import yaml

from support.cli import ROOT


def merge(whole, part):
    for key, value in part.items():
        if isinstance(value, dict) and key in whole:
            merge(whole[key], value)
        else:
            whole[key] = value
    return whole


def closed(node):
    """The same, but a field that is not described is a fault."""
    if not isinstance(node, dict):
        return node
    extra = {"additionalProperties": False} if "type" in node and "properties" in node else {}
    return {**extra, **{key: closed(value) for key, value in node.items()}}


@functools.cache
def document():
    parts = sorted((ROOT / "gateway/server/api/openapi").glob("*.yaml"))
    loaded = (yaml.load(part.read_text(), yaml.CSafeLoader) for part in parts)
    return closed(functools.reduce(merge, loaded, {}))


def resolve(node):
    while "$ref" in node:
        node = functools.reduce(dict.get, node["$ref"].split("/")[1:], document())
    return node


def operation_for(method, path):
    for template, item in document()["paths"].items():
        pattern = re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{file\}$", ".+", template))
        if method in item and re.fullmatch(pattern, path):
            return item[method]
    return None


def check_reply(reply):
    request = reply.request
    operation = operation_for(request.method.lower(), urlsplit(request.url).path)
    media_type = reply.headers.get("Content-Type", "").split(";")[0]
    if not operation or (media_type == "text/html" and "Authorization" not in request.headers):
        return
    where = f"{request.method} {request.url} answered {reply.status_code} {media_type}"
    response = operation["responses"].get(str(reply.status_code))
    assert response or reply.status_code >= 400, where
    content = resolve(response or {"$ref": "#/components/responses/Problem"}).get("content", {})
    assert not content or media_type in content or "*/*" in content, where
    if schema := content.get(media_type, {}).get("schema"):
        schema = {**schema, "components": document()["components"]}
        faults = jsonschema.Draft202012Validator(schema).iter_errors(reply.json())
        messages = [f"{list(fault.path)}: {fault.message}" for fault in faults]
        assert not messages, f"{where}: {messages[0]}"
