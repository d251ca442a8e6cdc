"""One installation for many tests: from the tarball, into ~/.local, with every feature found."""

from flame_tap import needs
from pages import read_example
from user import HOME, PLAIN, UserTest, make_repository, once, run

PREFIX = HOME / ".local"


@once
def install():
    """Returns the environment that the manual gives for it."""
    repository = make_repository()
    run("meson", "setup", "_build", "--auto-features=disabled", "-Dtests=false", cwd=repository)
    run("meson", "dist", "-C", "_build", "--no-tests", "--formats=gztar", cwd=repository)

    (tarball,) = repository.glob("_build/meson-dist/*.tar.gz")
    run("tar", "xf", tarball)
    source = HOME / tarball.name.removesuffix(".tar.gz")
    options = [*PLAIN, f"--prefix={PREFIX}", "--libdir=lib", "-Dtests=false", "-Ddocs=auto"]
    run("meson", "setup", "_build", *options, cwd=source)
    run("meson", "install", "-C", "_build", cwd=source)
    run("rm", "-r", source / "_build")

    variables = run("sh", "-c", read_example("environment.sh") + "env -0")
    return dict(entry.split("=", 1) for entry in variables.split("\0") if entry)


@needs("git")
class InstalledTest(UserTest):
    def setUp(self):
        super().setUp()
        self.environment = install()
