#include "helper/helper_server.h"

#include "base/error.h"
#include "helper/counter_service.h"
#include "helper/settings_writer.h"
#include "helper/tracer_process.h"

namespace turboscope {
namespace {

/// Each report is an "undone" record, followed by a "stuck" record for each such node.
Message reportRecords(const std::vector<UndoReport>& reports) {
    Message records;
    for (const UndoReport& report : reports) {
        records.push_back(recordOf("undone", report.knob, report.wasStuck, report.otherValueStays));
        for (const auto& [node, value] : report.stuck) {
            records.push_back({"stuck", node, value});
        }
    }
    return records;
}

/// After "write ID KNOB", each record is NODE VALUE MAY-BE-CAPPED.
std::vector<NodeRequest> parseNodeRequests(const Message& request) {
    std::vector<NodeRequest> nodes;
    for (const Record& record : std::span(request).subspan(1)) {
        expectWords(record, 3);
        nodes.push_back({record[0], optionalText(record[1]), record[2] == "true"});
    }
    return nodes;
}

class HelperServer {
public:
    HelperServer(Kernel& kernel, Journal* journal, HelperChannel ends)
        : kernel_(kernel), ends_(ends), counters_(kernel, EnergyDetail::Coarse, helperSpacingS) {
        if (journal != nullptr) {
            writer_.emplace(kernel, *journal);
        }
    }

    void run() {
        Channel channel(ends_.input, ends_.output, [this](pollfd wanted) {
            return waitFor(wanted, {{ends_.stop, POLLIN, 0}});
        });
        try {
            if (channel.send(std::string(greeting))) {
                answerRequests(channel, [this](const Message& request) { return answer(request); });
            }
        } catch (const std::exception&) {
            putEverythingBack();
            throw;
        }
        putEverythingBack();
    }

private:
    std::string answer(const Message& request) {
        const Record& head = request.front();
        if (head == Record{"counters"}) {
            return okReply(counters_.answer(request));
        }
        if (head == Record{"reopen"}) {
            counters_.counters().prepare({});
            return okReply();
        }
        if (head == Record{"latency-holders"}) {
            Record names = kernel_.processNames(latencyDevice);
            names.insert(names.begin(), "holders");
            return okReply({names});
        }
        if (head == Record{"wakers"}) {
            return totalsOfTracer();
        }
        if (head == Record{"wakers-off"}) {
            tracer_.reset();
            return okReply();
        }
        if (!writer_) {
            throw UsageError("this helper was started read-only");
        }
        return okReply(changeSettings(request));
    }

    Message changeSettings(const Message& request) {
        const Record& head = request.front();
        if (head == Record{"acquire"}) {
            journalWasSeen_ = true;
            const auto reports = writer_->acquire();
            return reports ? reportRecords(*reports) : Message{recordOf("busy")};
        }
        if (head == Record{"release"}) {
            return reportRecords(writer_->release());
        }
        if (head == Record{"journalled"}) {
            Message ids;
            for (const std::uint32_t id : writer_->journalled()) {
                ids.push_back(recordOf(id));
            }
            return ids;
        }
        if (head.size() == 3 && head[0] == "write") {
            const auto refused = writer_->write(numberBelow(UINT32_MAX, head[1]), head[2], parseNodeRequests(request));
            return refused ? Message{recordOf(refused->node, refused->code)} : Message();
        }
        if (head.size() == 2 && head[0] == "settle") {
            writer_->settle(numberBelow(UINT32_MAX, head[1]));
            return {};
        }
        if (head.size() == 2 && head[0] == "undo") {
            return reportRecords({writer_->undo(numberBelow(UINT32_MAX, head[1]))});
        }
        throw UsageError("unknown request");
    }

    std::string totalsOfTracer() {
        auto reply = tracer_ ? tracer_->askForTotals() : std::nullopt;
        if (!reply) {
            // With no event asked for, the input still tells when the front end has gone.
            tracer_.emplace(kernel_, std::vector<pollfd>{{ends_.stop, POLLIN, 0}, {ends_.input, 0, 0}});
            reply = tracer_->askForTotals();
        }
        if (!reply || !reply->starts_with("ok")) {
            tracer_.reset();
        }
        if (!reply) {
            throw Error("the tracer has ended unexpectedly");
        }
        return *reply;
    }

    void putEverythingBack() {
        if (!writer_) {
            return;
        }
        // A helper that was restarted by a fault gets no request, and finds its changes in the journal.
        std::vector<UndoReport> reports;
        if (!journalWasSeen_) {
            reports = writer_->acquire().value_or(reports);
        }
        const std::vector<UndoReport> last = writer_->release();
        reports.insert(reports.end(), last.begin(), last.end());
        if (std::any_of(reports.begin(), reports.end(),
                        [](const UndoReport& report) { return !report.wasStuck && !report.stuck.empty(); })) {
            throw Error("some settings could not be put back: run turboscope-cli restore");
        }
    }

    Kernel& kernel_;
    HelperChannel ends_;
    CounterService counters_;
    std::optional<JournallingWriter> writer_;
    std::optional<TracerProcess> tracer_;
    bool journalWasSeen_ = false;
};

} // namespace

void serveHelper(Kernel& kernel, Journal* journal, HelperChannel channel) {
    HelperServer(kernel, journal, channel).run();
}

} // namespace turboscope
