"""The background process of one training."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    from nile.training.runs import Run  # after the change of priority, because importing is work too

    Run(Path(sys.argv[1])).execute()
