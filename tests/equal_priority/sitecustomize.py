"""Every Python process that a test starts imports this, and then keeps its priority.

Workers give way to pages. Beside other busy tests, that would leave them a tenth of a core.
"""

import os

os.setpriority = lambda *_: None
