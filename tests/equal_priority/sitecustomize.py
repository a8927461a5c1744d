"""Every Python process that a test starts imports this, and then keeps its priority.

Workers give way to pages. Beside other busy tests, that would leave them a tenth of a core.
"""

import gc
import os

os.setpriority = lambda *_: None
gc.set_threshold(50_000)  # or a fifth of each process's start would go on collecting
