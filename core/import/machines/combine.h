#pragma once

#include "import/machines/listing.h"

namespace turboscope {

struct DescribedMachine {
    Machine machine;
    Settings settings;
};

/// The machine that `os` holds, with what the listing knows beyond its nodes.
DescribedMachine describeListed(TableOs& os, const Listing::Remarks& remarks);

/// What a log says of its machine, filled in from a listing. Where both know a thing, the log holds, since it was taken
/// with the samples. `sameNumbers` is whether the log's CPUs have the kernel's numbers.
DescribedMachine combine(DescribedMachine log, const DescribedMachine& listed, bool hasSamples, bool sameNumbers,
                         Strings& warnings);

} // namespace turboscope
