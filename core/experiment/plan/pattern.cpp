#include "experiment/plan/pattern.h"

#include "base/error.h"
#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <ctime>

namespace turboscope {
namespace {

template <typename Object>
using Pcre2Pointer = std::unique_ptr<Object, void (*)(Object*)>;

double threadCpuSeconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

} // namespace

struct Pattern::State {
    std::string text;
    double deadlineS = 0;
    unsigned steps = 0;
    Pcre2Pointer<pcre2_code> code{nullptr, pcre2_code_free};
    Pcre2Pointer<pcre2_match_data> data{nullptr, pcre2_match_data_free};
    Pcre2Pointer<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};

    /// PCRE2's match limit starts afresh at each position in the text, so it does not bound a whole search. This
    /// callout, which runs before each item of the pattern, does.
    static int checkDeadline(pcre2_callout_block* /*block*/, void* object) {
        auto& self = *static_cast<State*>(object);
        return ++self.steps % 128 == 0 && threadCpuSeconds() > self.deadlineS ? PCRE2_ERROR_CALLOUT : 0;
    }
};

Pattern::Pattern(const std::string& text, double budgetS) : state_(std::make_unique<State>()) {
    constexpr std::uint32_t ecmaScript =
        PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY;
    int failure = 0;
    PCRE2_SIZE offset = 0;
    state_->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                                     ecmaScript | (budgetS > 0 ? PCRE2_AUTO_CALLOUT : 0), &failure, &offset, nullptr));
    if (!state_->code) {
        std::array<char, 256> reason{};
        pcre2_get_error_message(failure, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
        throw UsageError("the metric {} is not a regular expression: {}", quote(text), reason.data());
    }
    state_->text = text;
    state_->data.reset(pcre2_match_data_create_from_pattern(state_->code.get(), nullptr));
    constexpr std::uint32_t matchLimit = 10'000'000;
    constexpr std::uint32_t heapLimitKiB = 64 << 10;
    pcre2_set_match_limit(state_->context.get(), matchLimit);
    pcre2_set_heap_limit(state_->context.get(), heapLimitKiB);
    state_->deadlineS = threadCpuSeconds() + budgetS;
    pcre2_set_callout(state_->context.get(), State::checkDeadline, state_.get());
}

Pattern::~Pattern() = default;

std::optional<PatternMatch> Pattern::search(std::string_view text, std::size_t from) {
    const int groups = pcre2_match(state_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()),
                                   text.size(), from, 0, state_->data.get(), state_->context.get());
    if (groups == PCRE2_ERROR_NOMATCH) {
        return std::nullopt;
    }
    if (groups < 0) {
        throw Error("matching {} takes too long or too much memory: avoid a repeat inside a repeat, such as (a+)+",
                    quote(state_->text));
    }
    const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(state_->data.get());
    PatternMatch match{{offsets[0], offsets[1]}, std::nullopt};
    for (int group = 1; group < groups && !match.group; ++group) {
        if (offsets[2 * group] != PCRE2_UNSET) {
            match.group = {offsets[2 * group], offsets[2 * group + 1]};
        }
    }
    return match;
}

} // namespace turboscope
