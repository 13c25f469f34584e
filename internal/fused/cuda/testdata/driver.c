// A stand-in for libcuda, whose images are the paths of libraries built with emulation.h. It holds
// its caller to the real driver's rules on contexts and shared memory.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef CUDA_VERSION  // with -include cuda.h, the compiler checks these against NVIDIA's declarations
typedef CUresult status;
#else
typedef int status, CUdevice, CUdevice_attribute, CUfunction_attribute;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
#endif

enum { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_IMAGE = 200, INVALID_CONTEXT = 201, NOT_FOUND = 500 };

struct CUfunc_st {
  void *kernel, (*emulate)(void *, unsigned, unsigned, unsigned, void **);
  unsigned shared;
};

static int context, launches;
static __thread CUcontext current;

int mock_launches(void) { return launches; }

status cuInit(unsigned flags) { return flags ? INVALID_VALUE : OK; }
status cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, OK; }
status cuDevicePrimaryCtxRetain(CUcontext *out, CUdevice device) { return *out = (CUcontext)&context, OK; }
status cuCtxSetCurrent(CUcontext c) { return current = c, OK; }
status cuGetErrorString(status error, const char **text) { return *text = "mock failure", OK; }

// An RTX 3090 Ti.
status cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  static const int values[] = {[16] = 84, [75] = 8, [76] = 6, [81] = 102400, [87] = 64, [97] = 101376, [111] = 1024};
  return attribute <= 111 && (*value = values[attribute]) ? OK : INVALID_VALUE;
}

status cuModuleLoadData(CUmodule *module, const void *image) {
  if (current != (CUcontext)&context) return INVALID_CONTEXT;
  if (!strcmp(image, "too large")) return OUT_OF_MEMORY;
  return (*module = dlopen(image, RTLD_NOW)) ? OK : INVALID_IMAGE;
}

status cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){dlsym(module, name), dlsym(module, "emulate"), 48 << 10};
  return (*function)->kernel ? OK : NOT_FOUND;
}

status cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return attribute == 8 && value >= 0 ? function->shared = value, OK : INVALID_VALUE;
}

status cuLaunchKernel(CUfunction f, unsigned blocks, unsigned by, unsigned bz, unsigned threads, unsigned ty, unsigned tz,
                      unsigned shared, CUstream stream, void **arguments, void **extra) {
  if (current != (CUcontext)&context) return INVALID_CONTEXT;
  if (!blocks || by * bz * ty * tz != 1 || shared > f->shared || stream || extra) return INVALID_VALUE;
  launches++;
  f->emulate(f->kernel, blocks, threads, shared, arguments);
  return OK;
}
