# The HTML report. It is a library of its own, so that the runtime does not carry the page's scripts.

# In the order in which they need each other.
foreach(module array collection color format interpolate time time-format scale selection axis hierarchy)
  find_file(GPUINST_D3_${module} d3-${module}.min.js PATHS /usr/share/nodejs/d3-${module}/dist
            REQUIRED)
  list(APPEND libraries ${GPUINST_D3_${module}})
endforeach()
file(GLOB views CONFIGURE_DEPENDS web/views/*.js)
set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
set(scripts ${web}/elements.js ${web}/table.js ${web}/charts.js ${web}/heat.js ${web}/lanes.js ${views} ${web}/main.js)

set(bundles ${CMAKE_CURRENT_BINARY_DIR}/libraries.js ${CMAKE_CURRENT_BINARY_DIR}/scripts.js)
add_custom_command(
  OUTPUT ${bundles}
  # Unlike cat, it ends each file's last line.
  COMMAND awk 1 ${libraries} > libraries.js
  COMMAND awk 1 ${scripts} > scripts.js
  DEPENDS ${libraries} ${scripts}
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuinst-page STATIC ${sources})
target_link_libraries(gpuinst-page PUBLIC gpuinst-report PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(gpuinst-page PRIVATE NDEBUG)
set_source_files_properties(Assets.cpp PROPERTIES
                            OBJECT_DEPENDS "${bundles};${web}/page.html;${web}/page.css"
                            COMPILE_OPTIONS "--embed-dir=${CMAKE_CURRENT_BINARY_DIR};-Wno-c23-extensions")
