# The module hanse._core. pip builds it by itself. To work on it in the ordinary build folder:
#   cmake -B build -DHANSE_PYTHON=ON -DPython_EXECUTABLE=VENV/bin/python    # VENV has pybind11
#   ninja -C build hanse_python
#   PYTHONPATH=build/python VENV/bin/python -c "import hanse"
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 3 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/hanse)
file(GLOB bindings CONFIGURE_DEPENDS native/*.cpp)
pybind11_add_module(hanse_python NO_EXTRAS ${bindings})
target_link_libraries(hanse_python PRIVATE hanse_cli)
target_compile_options(hanse_python PRIVATE -O0)  # It only passes arguments on.
target_link_options(hanse_python PRIVATE LINKER:--exclude-libs,ALL)  # Other modules bring their own fmt and JSON.
set_target_properties(hanse_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(hanse_python PROPERTIES UNITY_BUILD_BATCH_SIZE 0)  # pybind11 is parsed once.
if(SKBUILD)
  install(TARGETS hanse_python DESTINATION hanse COMPONENT python)
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/hanse hanse/*)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hanse/${module} ${package}/${module} SYMBOLIC)
endforeach()
