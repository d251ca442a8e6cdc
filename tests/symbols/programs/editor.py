"""Has a callback of each kind that PyGObject knows."""

import functools

from gi.repository import Gio, GLib, GObject


class Document(GObject.Object):
    title = GObject.Property(type=str)

    @GObject.Signal(return_type=int)
    def saved(self):
        return 0


class Window:
    def __init__(self):
        self.document = Document()
        self.document.connect_after("saved", self.on_saved)
        self.document.connect("notify::title", lambda *_: print("renamed"))
        self.action = Gio.SimpleAction(name="fail")
        self.action.connect("activate", self.on_fail)
        GLib.idle_add(functools.partial(self.on_idle, "idle"))

    def on_idle(self, text):
        print(text)
        self.document.props.title = "new"
        self.action.activate()
        GLib.timeout_add(10, self.on_timeout)

    def on_fail(self, *_):
        raise ValueError("as it should")

    def on_timeout(self):
        print(self.document.emit("saved"))
        Gio.File.new_for_path(__file__).load_contents_async(None, self.on_loaded)

    def on_saved(self, document):
        self.write_backup()
        return 7

    def write_backup(self):
        GLib.usleep(150000)

    def on_loaded(self, file, result):
        GLib.idle_add(loop.quit)


loop = GLib.MainLoop()
Window()
loop.run()
