"""Each test has its own app and database, but they share what their libraries compile.

Routes, templates and queries would otherwise take longer to compile than most tests take to run.
"""

from cachetools import cached
from flask import Flask
from jinja2 import BytecodeCache
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule

from kesheng.store.database import ENGINE_OPTIONS


class Templates(BytecodeCache):
    def __init__(self):
        self.code = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.code[bucket.key, bucket.checksum] = bucket.code


class Statements:
    """SQLAlchemy's keys begin with an engine's own dialect. Any of the same class will do."""

    def __init__(self):
        self.compiled = LRUCache(2000)

    def get(self, key):
        return self.compiled.get((type(key[0]), *key[1:]))

    def __setitem__(self, key, statement):
        self.compiled[type(key[0]), *key[1:]] = statement


def _builder_key(rule, append_unknown):
    return rule.rule, repr(rule.defaults), rule.subdomain, append_unknown


def install():
    Flask.jinja_options = {"bytecode_cache": Templates()}
    Rule._compile_builder = cached({}, _builder_key)(Rule._compile_builder)
    ENGINE_OPTIONS["execution_options"] = {"compiled_cache": Statements()}
