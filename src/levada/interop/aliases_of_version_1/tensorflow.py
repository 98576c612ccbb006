from levada.interop.aliasing import start_version_1

start_version_1()
