webdav_driver = executable('webdav-driver', 'webdav-driver.c', dependencies: core_dep)
