#include "import/machines/sleep/pcie_links.h"

#include "base/quantities.h"
#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr std::string_view linkRisk =
    "Some drivers turn it off to avoid known faults, so the device may slow down or hang.";

/// "0000:03:", from "0000:03:00.1".
std::string busOf(const PastedFunction& function) {
    return function.device.address.substr(0, function.device.address.rfind(':') + 1);
}

/// The root bus has no link above it, and AMD's CPUs list their own parts behind bridges, always with ASPM off.
bool isPartOfCpu(const PastedFunction& function) {
    return busOf(function).ends_with(":00:") || contains(function.fullName, "Inc. [AMD] ");
}

std::string adviceForLink(const Device& device, Platform platform) {
    if (platform == Platform::FreeBsd) {
        return "Turn ASPM on in the firmware's setup. Some drivers, such as re(4), turn it off again.";
    }
    return adviceToWrite("1", fmt::format("{}/{}/link/l1_aspm", pciDevicesFolder, device.address)) +
           " If that file is absent or stays 0, turn ASPM on in the firmware's setup.";
}

/// The first function stands for the card, and all of them must have L1 on.
PastedFunction cardOf(const std::vector<const PastedFunction*>& functions) {
    PastedFunction card = *functions.front();
    for (const PastedFunction* other : functions) {
        if (card.usesL1 == true && other->usesL1 == false) {
            card.usesL1 = false;
            card.reading = fmt::format("{} for {}", other->reading, other->device.address);
        }
    }
    return card;
}

/// Both ends of a link must have L1 on.
DeviceGate gateOfLink(const PastedFunction& card, const PastedFunction* port, Platform platform) {
    DeviceGate gate{.gate = Gate::Link, .device = card.device, .suspicion = Suspicion::Strong, .reading = card.reading};
    if (card.offersL1 == false) {
        gate.gate = Gate::LinkLacksL1;
        gate.suspicion = Suspicion::Fair;
        gate.reading = "it does not support ASPM L1";
        gate.advice = "No setting helps: look for newer firmware for the device, or take it out for a test.";
    } else if (port != nullptr && port->offersL1 == false) {
        gate.reading = fmt::format("its port {} does not offer ASPM L1", port->device.address);
        gate.advice = "Turn ASPM on for that port in the firmware's setup, or move the card to another slot.";
    } else {
        const bool portIsOff = port != nullptr && port->usesL1 == false;
        gate.saving = card.usesL1 == true && !portIsOff;
        if (card.usesL1 == true && portIsOff) {
            gate.reading = fmt::format("{} at its port {}", port->reading, port->device.address);
        }
        gate.risk = linkRisk;
        gate.advice = adviceForLink(card.device, platform);
    }
    return gate;
}

DeviceGate gateOfSubstates(const PastedFunction& card) {
    const bool saving = card.usesSubstates == true;
    return {.gate = Gate::LinkSubstates,
            .device = card.device,
            .saving = saving,
            .reading =
                fmt::format("L1SubCtl1 has {} of ASPM_L1.1 and ASPM_L1.2 on", saving ? "one or both" : "neither"),
            .risk = std::string(linkRisk),
            .advice = "Turn L1 substates on in the firmware's setup."};
}

/// Only the port's name shows that the CPU is one of Intel's clients. An SSD does no harm there, and a graphics card
/// may drive the display.
bool sitsInCpuSlot(const PastedFunction& card, const PastedFunction& port) {
    return port.device.address.starts_with("0000:00:01.") && contains(port.fullName, "Core Processor") &&
           card.device.role != Role::Nvme && card.device.role != Role::Graphics;
}

} // namespace

void addLinkGates(const std::vector<PastedFunction>& functions, Platform platform, std::size_t quoteDepth,
                  Listing& listing) {
    std::map<std::string, std::vector<const PastedFunction*>> functionsByBus;
    std::map<std::string, const PastedFunction*> portsByBus;
    std::size_t unnamedOff = 0;
    for (const PastedFunction& function : functions) {
        if (function.device.address.empty()) {
            unnamedOff += function.usesL1 == false ? 1 : 0;
        } else if (function.device.role == Role::Bridge) {
            portsByBus[function.busBehind] = &function;
        } else if (function.usesL1 && !contains(function.fullName, "Virtual Function")) {
            functionsByBus[busOf(function)].push_back(&function);
        }
    }
    for (const auto& [bus, ofCard] : functionsByBus) {
        if (std::ranges::any_of(ofCard, [](const PastedFunction* each) { return isPartOfCpu(*each); })) {
            continue;
        }
        const PastedFunction card = cardOf(ofCard);
        const PastedFunction* port = portsByBus.contains(bus) ? portsByBus.at(bus) : nullptr;
        const DeviceGate link = gateOfLink(card, port, platform);
        listing.addSleepEvidence(link, quoteDepth);
        if (link.saving && card.offersSubstates == true && card.usesSubstates) {
            listing.addSleepEvidence(gateOfSubstates(card), quoteDepth);
        }
        if (port != nullptr && sitsInCpuSlot(card, *port)) {
            listing.addSleepEvidence(
                DeviceGate{.gate = Gate::CpuSlot,
                           .device = card.device,
                           .suspicion = Suspicion::Fair,
                           .reading = "its port is " + port->device.address,
                           .advice = "Move the card to a slot that the chipset serves, or take it out for a test."},
                quoteDepth);
        }
    }
    if (unnamedOff > 0) {
        listing.remarks.sleep.noteUnread(fmt::format(
            "{} without a name and with ASPM L1 off, which may be empty. The whole output of {} names them",
            countOf(unnamedOff, "port"), platform == Platform::FreeBsd ? "pciconf -lvc" : "sudo lspci -vv"));
    } else if (functionsByBus.empty()) {
        listing.remarks.sleep.noteUnread("The devices' own PCIe links, which the paste does not name");
    }
}

} // namespace turboscope
