"""Checks an installed copy, given its `nile` program: from another folder it trains, and its dashboard draws."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time

from playwright.sync_api import sync_playwright

program = sys.argv[1]
with tempfile.TemporaryDirectory() as folder, socket.socket() as probe, sync_playwright() as playwright:
    os.chdir(folder)
    os.environ |= {"NILE_HOME": folder, "STREAMLIT_SERVER_HEADLESS": "true"}
    subprocess.run([program, "train", "--evaluations", "300"], check=True)
    subprocess.run([program, "compare", "compass1", "dqn", "no-agreement"], check=True)
    probe.bind(("127.0.0.1", 0))
    address = probe.getsockname()
    probe.close()
    with subprocess.Popen([program, "dashboard", "--port", str(address[1])]) as server:
        try:
            for _ in range(300):
                with socket.socket() as client:
                    if client.connect_ex(address) == 0:
                        break
                time.sleep(0.2)
            page = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell")).new_page()
            page.set_default_timeout(90_000)
            for path, text in (
                ("", "compass1 ("),
                ("", "GERD level"),
                ("rules", "Clauses by year"),
                ("?language=ar", "منسوب"),
                ("?language=am", "ከፍታ"),
                ("research?language=en", "True front"),
            ):
                page.goto(f"http://127.0.0.1:{address[1]}/{path}")
                page.get_by_text(text).first.wait_for()
            page.get_by_role("combobox", name="Algorithm").click()
            page.get_by_role("option", name="DQN with weights").click()
            page.get_by_text("DQN needs PyTorch").wait_for()
        finally:
            server.kill()
print("The installed copy trains and draws.")
