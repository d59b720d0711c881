configure_file(lit/lit.paths.py.in lit.paths.py @ONLY)
add_subdirectory(unit)
add_subdirectory(property)
add_subdirectory(fuzz)
