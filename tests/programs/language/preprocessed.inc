/* For preprocessed.F90 */
#define SCALED(x, by) ((x) * (by))
