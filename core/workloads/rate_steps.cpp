#include "base/error.h"
#include "workloads/loads.h"

// The low-level AES functions are libcrypto's only way to leave out the AES instructions for one thread.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/aes.h>
#include <openssl/evp.h>

#include <cstring>
#include <thread>

namespace turboscope {

namespace {

StepResult integerStep() {
    constexpr int rounds = 100000;
    constexpr int operationsPerRound = 8;
    std::uint64_t a = 1;
    std::uint64_t b = 2;
    keep(a);
    for (int i = 0; i < rounds; ++i) {
        a = (a ^ a >> 29U) * 0x9E3779B97F4A7C15U + b;
        b = (b ^ b << 17U) * 0xD1B54A32D192ED03U + 1;
        asm volatile("" : "+r"(a), "+r"(b));
    }
    return {rounds * operationsPerRound};
}

StepResult clockStep() {
    constexpr int calls = 5000;
    timespec time{};
    for (int i = 0; i < calls; ++i) {
        clock_gettime(CLOCK_MONOTONIC, &time);
    }
    return {calls};
}

Step burstyStep(double duty) {
    constexpr double periodS = 0.02;
    return [duty, startS = steadySeconds()]() mutable {
        startS = std::max(startS, steadySeconds() - periodS);
        StepResult done;
        while (steadySeconds() < startS + duty * periodS) {
            done.count += integerStep().count;
        }
        startS += periodS;
        std::this_thread::sleep_for(std::chrono::duration<double>(startS - steadySeconds()));
        return done;
    };
}

Step memoryStep(std::size_t workers) {
    constexpr std::size_t mebibyte = 1U << 20U;
    constexpr std::size_t chunkBytes = 4 * mebibyte;
    // Together the workers stay well above any cache, and near a gigabyte in all.
    const std::size_t halfBytes = std::clamp<std::size_t>(128 / workers, 1, 32) * chunkBytes;
    return [buffer = std::vector<char>(2 * halfBytes, 1), halfBytes, at = std::size_t{0}]() mutable {
        std::memcpy(&buffer[halfBytes + at], &buffer[at], chunkBytes);
        keep(buffer[halfBytes + at]);
        at = (at + chunkBytes) % halfBytes;
        return StepResult{chunkBytes};
    };
}

Step aesStep(bool withInstructions) {
    constexpr int blockBytes = 16384;
    constexpr int blocks = 16;
    std::array<unsigned char, 16> seed{};
    AES_KEY key{};
    AES_set_encrypt_key(seed.data(), 128, &key);
    const std::shared_ptr<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    if (EVP_EncryptInit_ex(context.get(), EVP_aes_128_cbc(), nullptr, seed.data(), seed.data()) != 1) {
        throw Error("libcrypto has no AES-128-CBC");
    }
    return [=, data = std::vector<unsigned char>(blockBytes)]() mutable {
        for (int block = 0, written = 0; block < blocks; ++block) {
            if (withInstructions) {
                EVP_EncryptUpdate(context.get(), data.data(), &written, data.data(), blockBytes);
            } else {
                AES_cbc_encrypt(data.data(), data.data(), blockBytes, &key, seed.data(), AES_ENCRYPT);
            }
        }
        return StepResult{blocks * blockBytes};
    };
}

} // namespace

Step makeRateStep(const LoadSpec& spec) {
    const std::string& name = spec.workload;
    if (name == "aes" || name == "aes-soft") {
        return aesStep(name == "aes");
    }
    if (name == "memory") {
        return memoryStep(std::max<std::size_t>(spec.cpus.size(), spec.threads));
    }
    if (name == "bursty") {
        return burstyStep(spec.duty);
    }
    if (name == "vector") {
        return makeVectorStep(spec.vectorBits);
    }
    return name == "clock" ? clockStep : integerStep;
}

} // namespace turboscope
