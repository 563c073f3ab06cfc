# pytest, on the package in the build folder.
function(ferry_python_test name label)
  add_test(NAME python.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider -p ferry._pytest_plugin ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set_tests_properties(python.${name} PROPERTIES LABELS ${label} FIXTURES_REQUIRED caches TIMEOUT 1800
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;FERRY_CACHE_DIR=${caches}/python")
endfunction()

ferry_python_test(package quick)
# These need PyTorch and JAX, or build a wheel.
ferry_python_test(frameworks long)
ferry_python_test(wheel long)
