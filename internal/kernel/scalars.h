// Scalar helpers that every back end needs. The includer defines FN and the type real.

#define ifpositive(test, then, otherwise) ((test) <= 0 ? (otherwise) : (then))
#define sigmoid(x) (1 / (1 + exp(-(x))))
#define softplus(x) (ifpositive(x, x, 0) + log1p(exp(-fabs(x))))

// Rounded by itself, and not fused with a subtraction after it: a square less itself must be 0.
FN double square(double x) { return fma(x, x, 0.0); }

// The count and the mean of some squared residuals, and the sum of their squared deviations.
typedef struct { double count, mean, deviations; } tally;

// Chan's formula. Equal values keep their mean exactly, so their variance is exactly 0.
FN tally merged(tally a, tally b) {
  if (b.count == 0) return a;
  double count = a.count + b.count, share = b.count / count, gap = b.mean - a.mean;
  tally sum = {count, a.mean + gap * share, a.deviations + b.deviations + gap * gap * a.count * share};
  return sum;
}
