#!/usr/bin/env python3
"""The project as it is installed. These share one process, so that it is built only once."""

from flame_tap import main
from installed_desktop import DesktopTest, TranslationTest
from installed_examples import ExampleTest, PythonTest
from installed_headers import HeaderTest
from installed_hosts import HostTest
from installed_prefix import PrefixTest

if __name__ == "__main__":
    main()
