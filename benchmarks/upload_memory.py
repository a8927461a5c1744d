"""Measure the server's memory while many phones stall near the end of a large upload.

python benchmarks/upload_memory.py [--phones 100] [--megabytes 19]
"""

import argparse
import io
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPConnection

import numpy as np
import psutil
import requests
import soundfile
from urllib3 import encode_multipart_formdata

KESHENG = sys.executable, "-m", "kesheng"
UNSENT_BYTES = 1000


def recording(megabytes):
    """Return a silent WAV file, at a rate that keeps 20 MB within a comment's three minutes."""
    file = io.BytesIO()
    soundfile.write(file, np.zeros((megabytes * 2**18, 2), np.int16), 48_000, format="WAV")
    return file.getvalue()


def start_server(stack):
    """Return its process, its port and a token."""
    variables = {name: value for name, value in os.environ.items() if "KESHENG" not in name}
    home = stack.enter_context(tempfile.TemporaryDirectory())
    variables |= {"KESHENG_HOME": home, "KESHENG_READER": "naive-bayes"}
    token = subprocess.check_output([*KESHENG, "token", "create"], env=variables, text=True)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [*KESHENG, "serve", "--no-workers", "--port", str(port)]
    server = stack.enter_context(psutil.Popen(command, env=variables, stderr=subprocess.DEVNULL))
    stack.callback(server.terminate)
    while server.poll() is None:
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return server, port, token.strip()
        time.sleep(0.2)
    sys.exit("The server did not start.")


def watch_memory(stack, server):
    """Return a list that grows by the server's resident megabytes, a hundred times a second."""
    seen, stopping = [], threading.Event()

    def watch():
        while not stopping.wait(0.01):
            seen.append(server.memory_info().rss // 2**20)

    thread = threading.Thread(target=watch)
    thread.start()
    stack.callback(thread.join)
    stack.callback(stopping.set)
    return seen


def measure(stack, phone_count, megabytes):
    server, port, token = start_server(stack)
    http, api = stack.enter_context(requests.Session()), f"http://127.0.0.1:{port}/api/v1"
    http.trust_env = False
    staff = {"Authorization": f"Bearer {token}"}
    lesson = http.post(f"{api}/lessons", json={"course": "A", "title": "1"}, headers=staff).json()
    comments = f"/join/{lesson['join_code']}/comments"
    audio = recording(megabytes)
    form, content_type = encode_multipart_formdata({"audio": ("voice", audio)})

    def stall(_number):
        phone = HTTPConnection("127.0.0.1", port, timeout=120)
        stack.callback(phone.close)
        headers = {"Content-Type": content_type, "Content-Length": len(form)}
        with suppress(ConnectionError):  # a refused phone is cut off if it goes on for long
            phone.request("POST", f"/api/v1{comments}", memoryview(form)[:-UNSENT_BYTES], headers)
        return phone

    def finish(phone):
        with suppress(ConnectionError):
            phone.send(form[-UNSENT_BYTES:])
        return phone.getresponse().status

    seen = watch_memory(stack, server)
    time.sleep(1)
    print(f"Idle: {seen[-1]} MB")
    pool = stack.enter_context(ThreadPoolExecutor(phone_count))
    phones = list(pool.map(stall, range(phone_count)))
    time.sleep(3)
    print(f"Peak while {phone_count} phones stall in {megabytes} MB: {max(seen)} MB")
    lectures = f"{api}/courses/{lesson['course_id']}/lectures"
    meanwhile = {
        "a typed comment": http.post(api + comments, json={"text": "老师讲得很好"}),
        "a poll": http.get(f"{api}/lessons/{lesson['id']}/score", headers=staff),
        "a lecture": http.post(lectures, files={"audio": audio}, headers=staff),
    }
    print("Meanwhile:", {name: reply.status_code for name, reply in meanwhile.items()})
    statuses = Counter(pool.map(finish, phones))
    print(f"Peak once they all finish together: {max(seen)} MB. Statuses: {dict(statuses)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phones", type=int, default=100)
    parser.add_argument("--megabytes", type=int, default=19)
    options = parser.parse_args()
    with ExitStack() as stack:
        measure(stack, options.phones, options.megabytes)


if __name__ == "__main__":
    main()
