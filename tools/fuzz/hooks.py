"""Points most generated requests at things that exist, and repeats accepted ones with values that no schema suggests."""

import io
import json
import os
import random
import re
import tarfile
import uuid
from urllib.parse import quote, urlencode

import requests
import schemathesis

REAL_VALUES = json.loads(os.environ["FUZZ_REAL_VALUES"])
ODD_TEXTS = ["\0", "tables.a\0", "\ud800", "a\udc00.b", "__proto__", "%", "'\"\\", "../a", "ß" * 290, "x" * 1900]
ODD_TEXTS += ["0000-01-01", "+275761-01-01T00:00:00Z"]
ODD_NUMBERS = [-1, 2**31, 2**53 - 1, 2**63, 10**400, 1e308]
COMMIT = {"dataset": "odd", "table": "odd.one", "key": ["id"], "types": {"a": "BIGINT"}, "partitionBy": ["a"]}
DEEP = "<deeply nested>"

session = requests.Session()
tried = set()


@schemathesis.serializer("application/x-tar")
def as_tar(context, value):
    """By the length of its random bytes: those alone, a tar of one file with an odd name, or such a tar cut off."""
    data = value if isinstance(value, bytes) else getattr(value, "data", None) or ascii(value).encode()
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT, errors="surrogatepass") as tar:
        member = tarfile.TarInfo(random.Random(data).choice(["a.csv", *ODD_TEXTS]))
        member.size = len(data)
        tar.addfile(member, io.BytesIO(data))
    return [archive.getvalue(), data, archive.getvalue()[: 512 + len(data) // 2]][len(data) % 3]


@schemathesis.hook
def before_call(context, case, kwargs):
    # The same case is always changed in the same way, so that a failure can be repeated and shrunk.
    dice = random.Random(ascii((case.method, case.path, case.path_parameters, case.query, case.body)))
    query = case.query or {}
    for values in (case.path_parameters or {}, query, case.body if isinstance(case.body, dict) else {}):
        for name in sorted(values.keys() & REAL_VALUES.keys()):
            if name in ("organization", "space") or dice.random() < 0.7:
                values[name] = dice.choice(REAL_VALUES[name])
    # A valid wait only costs time.
    if str(query.get("wait")).replace(".", "", 1).isdecimal() and float(query["wait"]) <= 60:
        query["wait"] = 0.05


def variants(value, place):
    """Copies of a value with one odd part. Each place gets its turn once."""
    is_new = (place, type(value)) not in tried
    tried.add((place, type(value)))
    if isinstance(value, dict):
        for key, child in value.items():
            # Random keys are endless, so they share a place.
            child_place = f"{place}.{key if re.fullmatch('[a-z]{2,}([A-Z][a-z]+)*', key) else ''}"
            yield from ({**value, key: odd} for odd in variants(child, child_place))
        if is_new:
            yield from ({**value, key: "a"} for key in ODD_TEXTS)
            yield from ({**value, "a": odd} for odd in (DEEP, 10**400))
            yield {**value, "__proto__": 2**63}
    elif isinstance(value, list):
        if value:
            yield from ([odd, *value[1:]] for odd in variants(value[0], f"{place}[]"))
    elif is_new:
        yield from ODD_TEXTS + ODD_NUMBERS


def fresh_upload(case, authorization):
    """An upload is committed once, so odd options reach the later stages only with one of their own."""
    path = {**case.path_parameters, "id": uuid.uuid4()}
    url = case.operation.base_url.rstrip("/") + case.path.format_map(path).replace("/commit", "/files?path=a.csv")
    session.put(url, data=b"id,a\n1,2\n", headers={"Authorization": authorization}, timeout=70)
    return path


@schemathesis.hook
def after_call(context, case, response):
    if response.status_code in (400, 401, 405, 415) or case.method.upper() != case.operation.method.upper():
        return
    sent = response.request
    is_json = isinstance(case.body, dict)
    parts = {"path": dict(case.path_parameters or {}), "query": dict(case.query or {})}
    if is_json:
        parts["body"] = json.loads(json.dumps(case.body, default=repr))
        if case.path.endswith("/uploads/{id}/commit"):
            parts["body"] = COMMIT
    for part, value in parts.items():
        for odd in variants(value, f"{case.method} {case.path} {response.status_code < 300}.{part}"):
            request = {**parts, part: odd}
            if part == "body" and case.path.endswith("/uploads/{id}/commit"):
                request["path"] = fresh_upload(case, sent.headers["Authorization"])
            path = {name: quote(str(text), safe="", errors="surrogatepass") for name, text in request["path"].items()}
            query = urlencode(request["query"], errors="surrogatepass")
            url = f"{case.operation.base_url.rstrip('/')}{case.path.format_map(path)}?{query}"
            body = json.dumps(request["body"]) if is_json else sent.body
            data = body.replace(f'"{DEEP}"', '{"a":' * 20_000 + "1" + "}" * 20_000) if is_json else body
            answer = session.request(case.method, url, data=data, headers=sent.headers, timeout=70)
            if answer.status_code >= 500:
                with open(os.environ["FUZZ_FAILURES"], "a") as failures:
                    print(answer.status_code, case.method, url[:300], ascii(body)[:300], file=failures)
