#include "statistics/student.h"

#include <boost/math/distributions/students_t.hpp>

namespace turboscope {

double criticalT(double degreesOfFreedom, double risk) {
    // Doubles are ample here, and long double is emulated on Arm.
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return quantile(complement(boost::math::students_t_distribution<double, Policy>(degreesOfFreedom), risk / 2));
}

} // namespace turboscope
