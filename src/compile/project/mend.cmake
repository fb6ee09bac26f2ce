# CMake reads this at each project(). A compiler that is not here, or an architecture that this
# toolkit has dropped, would stop it before it had written any command.
include_guard(GLOBAL)

# CMake warns of a variable that was given to it and never read.
set(warpdeck_read "${WARPDECK_NVCC} ${WARPDECK_KNOWN} ${WARPDECK_ARCHITECTURE} ${CUDAToolkit_ROOT}")

macro(warpdeck_mend)
  if(IS_ABSOLUTE "${CMAKE_CUDA_COMPILER}" AND NOT EXISTS "${CMAKE_CUDA_COMPILER}")
    message("warpdeck: warning: there is no ${CMAKE_CUDA_COMPILER}, so ${WARPDECK_NVCC} is used")
    set(CMAKE_CUDA_COMPILER "${WARPDECK_NVCC}")
  endif()
  string(REGEX MATCHALL "[0-9]+" warpdeck_named "${CMAKE_CUDA_ARCHITECTURES}")
  string(REGEX MATCHALL "(sm|compute)_[0-9]+" warpdeck_flags "${CMAKE_CUDA_FLAGS}")
  string(REGEX MATCHALL "[0-9]+" warpdeck_flags "${warpdeck_flags}")
  foreach(warpdeck_sm IN LISTS warpdeck_named warpdeck_flags)
    if(NOT ";${WARPDECK_KNOWN};" MATCHES ";${warpdeck_sm};")
      message("warpdeck: warning: this toolkit has no sm_${warpdeck_sm}, so the project's architectures are not used")
      set(CMAKE_CUDA_ARCHITECTURES "${WARPDECK_ARCHITECTURE}")
      string(REGEX REPLACE "(-gencode|-arch|-code|--generate-code|--gpu-architecture)[ =]+[^ ]+" ""
             CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS}")
      break()
    endif()
  endforeach()
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL "native")
    set(CMAKE_CUDA_ARCHITECTURES "${WARPDECK_ARCHITECTURE}")
  endif()
endmacro()

macro(enable_language)
  warpdeck_mend()
  _enable_language(${ARGV})
endmacro()

warpdeck_mend()
