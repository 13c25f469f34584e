// The C face of libtorch. A function that can fail returns its error as a malloc'd string, which starts with
// GP_NO_MEMORY if that was the cause.
#pragma once
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif

// A tensor is a slot and the slot's generation, so that one used after it was freed is an error
// and not a crash.
typedef struct { uintptr_t slot; uint64_t generation; } gp_tensor;

typedef enum { GP_FLOAT32, GP_FLOAT64, GP_INT64 } gp_dtype;

typedef enum {
  GP_ZEROS, GP_TO, GP_CLONE, GP_DETACH, GP_ALIAS, GP_REQUIRE_GRAD, GP_COPY, GP_SET_DATA,
  GP_RESHAPE, GP_NARROW, GP_SELECT, GP_TRANSPOSE, GP_EXPAND,
  GP_ADD, GP_SUB, GP_MUL, GP_DIV, GP_POW, GP_SCALE, GP_SHIFT, GP_NEG, GP_SQRT, GP_EXP, GP_LOG,
  GP_SIN, GP_COS, GP_TANH, GP_SIGMOID, GP_SOFTPLUS, GP_ATAN, GP_ERF, GP_FLOOR, GP_RELU, GP_STEP, GP_WHERE,
  GP_SUM, GP_MEAN, GP_MATMUL, GP_LINEAR, GP_ADD_PRODUCT, GP_DIAGONAL, GP_CHOLESKY, GP_SOLVE_TRIANGULAR, GP_QR,
} gp_op;

enum { GP_MAX_DIMS = 6, GP_NO_MEMORY = 1 };

typedef struct { gp_tensor a, b, c; double x; int dtype, cuda, n; int64_t dims[GP_MAX_DIMS]; } gp_args;
typedef struct { gp_tensor tensor; int scoped; char *error; } gp_result;
typedef struct { void *data; int dtype, cuda, contiguous, n; int64_t dims[GP_MAX_DIMS]; } gp_info;

void gp_init(void);
const char *gp_version(void);
const char *gp_loaded_from(const char *name);
char *gp_count_gpus(int *count);
int gp_set_threads(int n);
int gp_set_grad_mode(int enabled);

void gp_open_scope(void);
void gp_close_scope(void);
char *gp_keep(gp_tensor t);
void gp_free(gp_tensor t);
int64_t gp_live(void);

gp_result gp_apply(gp_op op, gp_args args);
gp_result gp_cat(const gp_tensor *parts, int n, int dim);
char *gp_describe(gp_tensor t, gp_info *info);
char *gp_grad(gp_tensor output, const gp_tensor *inputs, int n, int create_graph, gp_result *grads);
char *gp_add_transposed_product(double *c, int64_t c_stride, double alpha, double *a, int64_t a_stride, double *b, int64_t b_stride,
                                int64_t rows, int64_t columns, int64_t depth);

void *gp_new_generator(uint64_t seed);
void gp_free_generator(void *generator);
char *gp_uniform(gp_tensor t, double low, double high, void *generator);

#ifdef __cplusplus
}
#endif
