# Finds or fetches the Python packages that the scripts in orchestrator/dist import. They are compiled into the
# tool, so it makes wheels offline and with any interpreter. pyproject.toml's build requirements pin their versions.
#
# Each is taken from the first of these that has the pinned version:
#   1. ORCHESTRATE_PYTHON_PACKAGES
#   2. the interpreter's own packages, which is where an isolated build of the tool's wheel has them
#   3. the package index, through pip
# and copied to PYTHON_PACKAGES_FOLDER. PYTHON_PACKAGE_FILES lists their modules and licences there.

set(ORCHESTRATE_PYTHON_PACKAGES "" CACHE PATH
    "For a build with no network: a folder into which `pip install --target` put the pinned Python packages")
set(PYTHON_PACKAGES_FOLDER ${PROJECT_BINARY_DIR}/python-packages)

# scikit-build-core sets this to the interpreter of its build environment.
find_program(Python_EXECUTABLE python3 REQUIRED)

# Installs REQUIREMENT into FOLDER. An active virtual environment may have no pip, so the system's is tried too.
function(download_python_package requirement folder)
  message(STATUS "Fetching ${requirement}")
  set(failures "")
  foreach(python ${Python_EXECUTABLE} /usr/bin/python3)
    execute_process(
      COMMAND ${python} -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --no-user
              --only-binary :all: --target ${folder} ${requirement}
      RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      return()
    endif()
    string(APPEND failures "${python}: ${output}\n")
  endforeach()
  message(FATAL_ERROR "pip could not fetch ${requirement}:\n${failures}"
    "With no network, run `pip install --no-deps --target DIR` elsewhere for the pinned build requirements of "
    "pyproject.toml, and configure with -DORCHESTRATE_PYTHON_PACKAGES=DIR.")
endfunction()

# Copies MODULE, and the folder DIST_INFO that holds its licence, to PYTHON_PACKAGES_FOLDER.
function(provide_python_package requirement module dist_info)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*sys.path, sep=';', end='')"
                  OUTPUT_VARIABLE python_path)
  set(download ${PROJECT_BINARY_DIR}/python-download)
  set(source ${download})
  foreach(folder IN LISTS ORCHESTRATE_PYTHON_PACKAGES python_path)
    if(EXISTS ${folder}/${dist_info}/licenses AND EXISTS ${folder}/${module})
      set(source ${folder})
      break()
    endif()
  endforeach()
  if(source STREQUAL download)
    file(REMOVE_RECURSE ${download})
    download_python_package(${requirement} ${download})
  endif()

  file(GLOB other_versions ${PYTHON_PACKAGES_FOLDER}/${module}-*.dist-info)
  file(REMOVE_RECURSE ${PYTHON_PACKAGES_FOLDER}/${module} ${other_versions})
  # The licences go last, since they mark the copy as whole.
  file(COPY ${source}/${module} DESTINATION ${PYTHON_PACKAGES_FOLDER} FILES_MATCHING PATTERN *.py)
  file(COPY ${source}/${dist_info}/licenses DESTINATION ${PYTHON_PACKAGES_FOLDER}/${dist_info})
  file(REMOVE_RECURSE ${download})
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/pyproject.toml)
file(READ ${PROJECT_SOURCE_DIR}/pyproject.toml pyproject)
foreach(name packaging pyproject-metadata)
  if(NOT pyproject MATCHES "\"${name}==([^\"]+)\"")
    message(FATAL_ERROR "pyproject.toml must pin ${name} in [build-system], as \"${name}==VERSION\".")
  endif()
  set(version ${CMAKE_MATCH_1})
  string(REPLACE - _ module ${name})
  set(dist_info ${module}-${version}.dist-info)
  if(NOT EXISTS ${PYTHON_PACKAGES_FOLDER}/${dist_info})
    provide_python_package(${name}==${version} ${module} ${dist_info})
  endif()
endforeach()
file(GLOB_RECURSE PYTHON_PACKAGE_FILES RELATIVE ${PYTHON_PACKAGES_FOLDER} ${PYTHON_PACKAGES_FOLDER}/*)
