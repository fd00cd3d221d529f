# The links and snippets of the manual, and that their check can fail. Debian's Python comes first,
# since another on the PATH does not see the modules that apt installs.
find_program(RACKFIT_MANUAL_PYTHON python3 HINTS /usr/bin REQUIRED)

set(python "${RACKFIT_MANUAL_PYTHON}" -B)
add_test(NAME manual COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/check.py" $<TARGET_FILE:rackfit-cli>)
add_test(NAME manual-check
    COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/check_test.py" $<TARGET_FILE:rackfit-cli>)
add_test(NAME manual-reference
    COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/reference_test.py" $<TARGET_FILE:rackfit-cli>)
