# The .deb and the tarball, which scripts/package makes.
cmake_host_system_information(RESULT distribution QUERY DISTRIB_ID)
cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_ID)

set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DESCRIPTION
  "Calls C functions with hostile values, fuzzes programs and makes their system
calls fail, all in a sandbox. It grades each outcome on the CRASH scale, and
gives a short list of findings, each with its cause and a reproducer.")
# Both link this release's libraries, so their names say which it is.
set(CPACK_PACKAGE_FILE_NAME robust-${PROJECT_VERSION}-${distribution}${release}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_PACKAGE_RELEASE 1~${distribution}${release})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/staging.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

function(read_package_list name variable)
  set(list ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} lines REGEX "^[a-z0-9]")
  list(JOIN lines ", " joined)
  set(${variable} ${joined} PARENT_SCOPE)
endfunction()
read_package_list(run CPACK_DEBIAN_PACKAGE_DEPENDS)
if(clang_include MATCHES "/llvm-([0-9]+)/")
  set(llvm ${CMAKE_MATCH_1})
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libclang-common-${llvm}-dev")  # libclang's own stddef.h.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${llvm}, libclang-rt-${llvm}-dev")  # For fuzzing functions.
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "musl-tools, mmdebstrap, qemu-system-x86 | qemu-system-arm")

include(CPack)
