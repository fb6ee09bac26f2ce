# CMake reads this at each project(). A compiler that is not here, an architecture that this toolkit
# has dropped, or `native` with no GPU would stop it before it had written any command.
# The lines above set WARPDECK_NVCC, WARPDECK_KNOWN and WARPDECK_ARCHITECTURE.
include_guard(GLOBAL)

# Sets `usable` to whether this toolkit has every architecture in `architectures`.
function(warpdeck_check architectures)
  set(usable TRUE PARENT_SCOPE)
  string(REGEX MATCHALL "[0-9]+" named "${architectures}")
  foreach(sm IN LISTS named)
    if(NOT ";${WARPDECK_KNOWN};" MATCHES ";${sm};")
      message("warpdeck: warning: this toolkit has no sm_${sm}, so the project's architectures are not used")
      set(usable FALSE PARENT_SCOPE)
      break()
    endif()
  endforeach()
endfunction()

function(warpdeck_override_variables)
  if(IS_ABSOLUTE "${CMAKE_CUDA_COMPILER}" AND NOT EXISTS "${CMAKE_CUDA_COMPILER}")
    message("warpdeck: warning: there is no ${CMAKE_CUDA_COMPILER}, so ${WARPDECK_NVCC} is used")
    set(CMAKE_CUDA_COMPILER "${WARPDECK_NVCC}" PARENT_SCOPE)
  endif()
  string(REGEX MATCHALL "(sm|compute)_[0-9]+" in_flags "${CMAKE_CUDA_FLAGS}")
  warpdeck_check("${CMAKE_CUDA_ARCHITECTURES};${in_flags}")
  if(NOT usable)
    string(REGEX REPLACE "(-gencode|-arch|-code|--generate-code|--gpu-architecture)[ =]+[^ ]+" ""
           flags "${CMAKE_CUDA_FLAGS}")
    set(CMAKE_CUDA_FLAGS "${flags}" PARENT_SCOPE)
  endif()
  if(NOT usable OR "${CMAKE_CUDA_ARCHITECTURES}" MATCHES "^native$")
    set(CMAKE_CUDA_ARCHITECTURES "${WARPDECK_ARCHITECTURE}" PARENT_SCOPE)
  endif()
endfunction()

# What is set after project(), or on one target, is known only at the end.
function(warpdeck_override_targets folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(architectures TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    warpdeck_check("${architectures}")
    if(NOT usable OR "${architectures}" MATCHES "^native$")
      set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${WARPDECK_ARCHITECTURE}")
    endif()
  endforeach()
  get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    warpdeck_override_targets("${inner}")
  endforeach()
endfunction()

# As a toolchain file this is read again in each trial compile, whose variables come from the project.
get_property(warpdeck_in_trial GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT warpdeck_in_trial AND NOT CMAKE_VERSION VERSION_LESS 3.19)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL warpdeck_override_targets "${CMAKE_SOURCE_DIR}")
endif()

# A second definition would call the first without end.
if(NOT COMMAND _enable_language)
  macro(enable_language)
    warpdeck_override_variables()
    _enable_language(${ARGV})
  endmacro()
endif()

warpdeck_override_variables()
