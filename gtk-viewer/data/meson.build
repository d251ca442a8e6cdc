viewer_id = 'org.flameprofiler.Viewer'
datadir = get_option('datadir')

foreach name, place : {
  viewer_id + '.desktop': ['desktop', 'applications'],
  viewer_id + '.metainfo.xml': ['xml', 'metainfo'],
}
  i18n.merge_file(
    input: name + '.in',
    output: name,
    type: place[0],
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: datadir / place[1],
  )
endforeach

install_data(viewer_id + '.mime.xml',
  rename: viewer_id + '.xml',
  install_dir: datadir / 'mime/packages',
)
install_data(viewer_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data(viewer_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')

# A system that lacks one of these programs has no such cache to go stale.
icon_tool = find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false)
gnome.post_install(
  gtk_update_icon_cache: icon_tool.found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
