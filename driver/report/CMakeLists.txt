find_package(nlohmann_json REQUIRED)
find_package(Boost REQUIRED CONFIG)
sf95c_library(report PUBLIC imagine_sim ir isa machine time_model PRIVATE kernel_sched Boost::headers nlohmann_json::nlohmann_json)
sf95c_embed(report page_assets.inc Asset NAME ${CMAKE_CURRENT_SOURCE_DIR}/page/assets/*)

# A published result should say which commit gave it. The log of HEAD grows whenever that changes.
set(version ${PROJECT_VERSION})
set(head_log ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
if(EXISTS ${head_log})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${head_log})
  execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(commit)
    string(APPEND version +${commit})
  endif()
endif()
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS SF95C_VERSION="${version}")

# They run once, and the JSON library's templates are slow to optimise.
set_source_files_properties(json.cpp comparison.cpp sweep/origin.cpp page/run_page.cpp PROPERTIES COMPILE_OPTIONS -O0)
