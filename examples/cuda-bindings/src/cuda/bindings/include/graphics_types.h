// The few types of OpenGL, EGL and VDPAU that CUDA's headers name, so that the build needs none of those libraries.
#pragma once

#include <stdint.h>

#define GL_VERSION 0x1F02

typedef unsigned int GLenum;
typedef unsigned int GLuint;

typedef int EGLint;
typedef void* EGLImageKHR;
typedef void* EGLStreamKHR;
typedef void* EGLSyncKHR;

typedef uint32_t VdpDevice;
typedef uint32_t VdpOutputSurface;
typedef uint32_t VdpVideoSurface;
typedef unsigned long long VdpGetProcAddress;
