#include "shim.h"

#if !__has_include(<ATen/ops/zeros.h>)
#error "libtorch is missing or too old: run make setup in gopinn's folder, or from another module set the cgo flags of docs/install.md"
#endif

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>
#include <c10/core/InferenceMode.h>
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <torch/csrc/api/include/torch/cuda.h>
#include <torch/csrc/api/include/torch/version.h>
#include <torch/csrc/autograd/autograd.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <vector>

static_assert(TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR >= 210,
              "gopinn needs libtorch 2.10 or later: remove third_party/libtorch and run make setup");

namespace {

struct Slot {
  at::Tensor tensor;
  std::atomic<uint64_t> generation{0};
  bool kept = false;
};

// Slots are reused and never deleted, so a stale handle still points at valid memory. Nor is the
// pool: Go may free a tensor while the process exits.
struct Pool {
  std::mutex lock;
  std::vector<Slot *> spare;
  int64_t live = 0;
} &pool = *new Pool;

thread_local std::vector<std::vector<gp_tensor>> scopes;

Slot &slot_of(gp_tensor t) {
  auto *slot = reinterpret_cast<Slot *>(t.slot);
  if (!slot) throw std::invalid_argument("the zero Tensor holds no data");
  if (slot->generation != t.generation) throw std::invalid_argument("tensor used after it was freed: Keep one that must outlive its scope");
  return *slot;
}

at::Tensor &get(gp_tensor t) { return slot_of(t).tensor; }

gp_result put(at::Tensor tensor) {
  std::lock_guard guard(pool.lock);
  if (pool.spare.empty()) pool.spare.push_back(new Slot);
  Slot *slot = pool.spare.back();
  pool.spare.pop_back();
  pool.live++;
  slot->tensor = std::move(tensor);
  slot->kept = scopes.empty();
  gp_tensor t{reinterpret_cast<uintptr_t>(slot), slot->generation};
  if (!slot->kept) scopes.back().push_back(t);
  return {t, !slot->kept, nullptr};
}

void release(gp_tensor t, bool even_if_kept) {
  at::Tensor last;  // destroyed after the lock is given up
  std::lock_guard guard(pool.lock);
  auto *slot = reinterpret_cast<Slot *>(t.slot);
  if (!slot || slot->generation != t.generation || (slot->kept && !even_if_kept)) return;
  last = std::move(slot->tensor);
  slot->generation++;
  pool.spare.push_back(slot);
  pool.live--;
}

std::vector<at::Tensor> get_all(const gp_tensor *tensors, int n) {
  std::vector<at::Tensor> all;
  for (int i = 0; i < n; i++) all.push_back(get(tensors[i]));
  return all;
}

char *failure(bool no_memory, std::string_view text) { return strdup((std::string(no_memory, GP_NO_MEMORY) += text).c_str()); }

template <class F> char *guarded(F body) noexcept {
  try {
    errno = 0;
    body();
    return nullptr;
  } catch (const c10::OutOfMemoryError &e) {
    // After its first sentences come the allocator's statistics and advice on tuning it.
    std::string_view text = e.what_without_backtrace(), last = " is free";
    return failure(true, text.find(last) == text.npos ? text : text.substr(0, text.find(last) + last.size()));
  } catch (const c10::AcceleratorError &e) {
    return failure(e.get_error_code() == 2, e.what_without_backtrace()); // cudaErrorMemoryAllocation
  } catch (const c10::Error &e) {
    // The CPU's allocator throws no type of its own.
    return failure(errno == ENOMEM, e.what_without_backtrace());
  } catch (const std::exception &e) {
    return failure(dynamic_cast<const std::bad_alloc *>(&e), e.what());
  } catch (...) {
    return strdup("unknown C++ exception");
  }
}

template <class F> gp_result made_by(F body) noexcept {
  gp_result result{};
  char *error = guarded([&] { result = put(body()); });
  result.error = error;
  return result;
}

const at::ScalarType dtypes[] = {at::kFloat, at::kDouble, at::kLong};

at::TensorOptions options(const gp_args &p) { return at::dtype(dtypes[p.dtype]).device(p.cuda ? at::kCUDA : at::kCPU); }

at::Tensor apply(gp_op op, const gp_args &p) {
  at::IntArrayRef dims(p.dims, p.n);
  if (op == GP_ZEROS) return at::zeros(dims, options(p));
  at::Tensor &a = get(p.a);
  switch (op) {
    case GP_TO: return a.to(options(p));
    case GP_CLONE: return a.clone(at::MemoryFormat::Contiguous);
    case GP_DETACH: return a.detach();
    case GP_ALIAS: return a;
    case GP_REQUIRE_GRAD: return a.detach().requires_grad_();
    case GP_COPY: return a.detach().copy_(get(p.b).detach());
    case GP_SET_DATA: a.set_data(get(p.b)); return a;
    case GP_RESHAPE: return a.reshape(dims);
    case GP_NARROW: return a.narrow(dims[0], dims[1], dims[2]);
    case GP_SELECT: return a.select(dims[0], dims[1]);
    case GP_TRANSPOSE: return a.t();
    case GP_EXPAND: return a.expand(dims);
    case GP_ADD: return a.add(get(p.b));
    case GP_SUB: return a.sub(get(p.b));
    case GP_MUL: return a.mul(get(p.b));
    case GP_DIV: return a.div(get(p.b));
    case GP_POW: return a.pow(get(p.b));
    case GP_SCALE: return a.mul(p.x);
    case GP_SHIFT: return a.add(p.x);
    case GP_NEG: return a.neg();
    case GP_SQRT: return a.sqrt();
    case GP_EXP: return a.exp();
    case GP_LOG: return a.log();
    case GP_SIN: return a.sin();
    case GP_COS: return a.cos();
    case GP_TANH: return a.tanh();
    case GP_SIGMOID: return a.sigmoid();
    // Past the threshold softplus is taken for the identity. The default, 20, is 2e-9 off.
    case GP_SOFTPLUS: return at::softplus(a, 1, 40);
    case GP_ATAN: return a.atan();
    case GP_ERF: return a.erf();
    case GP_FLOOR: return a.floor();
    case GP_RELU: return a.relu();
    case GP_STEP: return a.detach().sign().relu_();
    case GP_WHERE: return at::where(a.le(0), get(p.c), get(p.b));
    case GP_SUM: return a.sum();
    case GP_MEAN: return a.mean();
    case GP_MATMUL: return a.matmul(get(p.b));
    case GP_LINEAR: return at::linear(a, get(p.b), get(p.c));
    case GP_ADD_PRODUCT: return a.addmm_(get(p.b), get(p.c), p.x);
    case GP_DIAGONAL: return a.diagonal();
    case GP_CHOLESKY: {
      auto [lower, failed] = at::linalg_cholesky_ex(a);
      return failed.item<int>() ? at::zeros({0}, a.options()) : lower;
    }
    case GP_SOLVE_TRIANGULAR: return at::linalg_solve_triangular(a, get(p.b), /*upper=*/p.x != 0);
    case GP_QR: return std::get<1>(at::linalg_qr(a, "r"));
    default: throw std::invalid_argument("unknown operation");
  }
}

}  // namespace

// A step frees and allocates the same large blocks again and again. Left alone, glibc hands them
// back to the kernel each time, and the page faults take much of the step.
void gp_init() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 64 << 20);
}

const char *gp_version() { return TORCH_VERSION; }

const char *gp_loaded_from(const char *name) {
  link_map *map = nullptr;
  void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

char *gp_count_gpus(int *count) {
  return guarded([&] { *count = torch::cuda::device_count(); });
}

// at::set_num_threads would change every thread's default, and rebuilds a thread pool each time.
// OpenMP's own setting belongs to the calling thread, and MKL follows it.
int gp_set_threads(int n) {
  static const auto set = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  int was = at::get_num_threads();
  if (set) set(n);
  return was;
}

char *gp_add_transposed_product(double *c, int64_t c_stride, double alpha, double *a, int64_t a_stride, double *b, int64_t b_stride,
                                int64_t rows, int64_t columns, int64_t depth) {
  int threads = gp_set_threads(1);
  char *error = guarded([&] {
    c10::InferenceMode plain;
    at::from_blob(c, {rows, columns}, {c_stride, 1}, at::kDouble)
        .addmm_(at::from_blob(a, {rows, depth}, {1, a_stride}, at::kDouble), at::from_blob(b, {depth, columns}, {b_stride, 1}, at::kDouble), 1, alpha);
  });
  gp_set_threads(threads);
  return error;
}

int gp_set_grad_mode(int enabled) {
  bool was = c10::GradMode::is_enabled();
  c10::GradMode::set_enabled(enabled);
  return was;
}

void gp_open_scope() { scopes.emplace_back(); }

void gp_close_scope() {
  for (gp_tensor t : scopes.back()) release(t, false);
  scopes.pop_back();
}

char *gp_keep(gp_tensor t) {
  return guarded([&] { slot_of(t).kept = true; });
}

void gp_free(gp_tensor t) { release(t, true); }

int64_t gp_live() {
  std::lock_guard guard(pool.lock);
  return pool.live;
}

gp_result gp_apply(gp_op op, gp_args args) {
  return made_by([&] { return apply(op, args); });
}

gp_result gp_cat(const gp_tensor *parts, int n, int dim) {
  return made_by([&] { return at::cat(get_all(parts, n), dim); });
}

char *gp_describe(gp_tensor handle, gp_info *info) {
  return guarded([&] {
    const at::Tensor &t = get(handle);
    int dtype = std::find(std::begin(dtypes), std::end(dtypes), t.scalar_type()) - dtypes;
    TORCH_CHECK(t.dim() <= GP_MAX_DIMS, "too many dimensions");
    *info = {t.data_ptr(), dtype, t.is_cuda(), t.is_contiguous(), int(t.dim()), {}};
    std::copy(t.sizes().begin(), t.sizes().end(), info->dims);
  });
}

char *gp_grad(gp_tensor output, const gp_tensor *inputs, int n, int create_graph, gp_result *grads) {
  return guarded([&] {
    std::vector<at::Tensor> in = get_all(inputs, n), out(n);
    for (auto &t : in) TORCH_CHECK(t.requires_grad(), "Grad: an input does not require grad");
    if (get(output).requires_grad())
      out = torch::autograd::grad({get(output)}, in, {}, create_graph, create_graph, /*allow_unused=*/true);
    for (int i = 0; i < n; i++) grads[i] = put(out[i].defined() && !out[i]._is_zerotensor() ? out[i] : at::zeros_like(in[i]));
  });
}

void *gp_new_generator(uint64_t seed) { return new at::Generator(at::detail::createCPUGenerator(seed)); }

void gp_free_generator(void *generator) { delete static_cast<at::Generator *>(generator); }

char *gp_uniform(gp_tensor t, double low, double high, void *generator) {
  return guarded([&] { get(t).uniform_(low, high, *static_cast<at::Generator *>(generator)); });
}
