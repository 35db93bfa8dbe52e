# CPack runs this on the installed files, before it packs them.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  execute_process(COMMAND gzip -9n ${share}/man/man1/robust.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
else()
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/share/doc/robust/dependencies "${ROBUST_DEPENDENCIES}\n")
endif()

# The folders of the sources that hold no data.
execute_process(COMMAND find ${CPACK_TEMPORARY_DIRECTORY} -type d -empty -delete COMMAND_ERROR_IS_FATAL ANY)
