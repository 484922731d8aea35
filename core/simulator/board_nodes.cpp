#include "simulator/devices/board_files.h"
#include "simulator/simulator.h"

// Devices come and go, so their files are made when they are asked for.
namespace turboscope {

class Simulator::BoardNode : public Node {
public:
    BoardNode(Simulator& simulator, std::string path) : simulator_(simulator), path_(std::move(path)) {}

    std::optional<std::string_view> read() override {
        const auto guard = simulator_.lock();
        const LinkedFiles::File* file = simulator_.boardFiles().find(path_);
        text_ = file != nullptr ? std::optional(file->read()) : std::nullopt;
        return text_;
    }

private:
    Simulator& simulator_;
    std::string path_;
    std::optional<std::string> text_;
};

const LinkedFiles& Simulator::boardFiles() {
    now();
    if (std::exchange(boardGeneration_, chip_.board.generation()) != chip_.board.generation()) {
        boardFiles_ = filesOfBoard(chip_.board, chip_.timeS);
    }
    return boardFiles_;
}

std::unique_ptr<Node> Simulator::open(const std::string& name) {
    const auto guard = lock();
    if (auto node = TableOs::open(name); node || platform() != Platform::Linux) {
        return node;
    }
    if (!mayBeOfBoard(name)) {
        return openTaskNode(name);
    }
    return boardFiles().find(name) != nullptr ? std::make_unique<BoardNode>(*this, name) : nullptr;
}

Strings Simulator::list(const std::string& parent) {
    const auto guard = lock();
    Strings names = TableOs::list(parent);
    if (platform() != Platform::Linux) {
        return names;
    }
    append(names, mayBeOfBoard(parent) ? boardFiles().list(parent) : listTasks(parent));
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

int Simulator::write(const std::string& name, const std::string& value) {
    const auto guard = catchUp();
    const bool ofBoard = mayBeOfBoard(name) && !TableOs::open(name);
    const LinkedFiles::File* file = ofBoard ? boardFiles().find(name) : nullptr;
    if (file == nullptr) {
        return TableOs::write(name, value);
    }
    const int error = file->write ? file->write(value) : EACCES;
    chip_.board.reconsider(chip_.timeS);
    return error;
}

} // namespace turboscope
