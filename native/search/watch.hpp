// The clock of a search, and its way to be stopped from outside.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>
#include <utility>

namespace search {

struct Cancelled {};

class Watch {
public:
    // `is_cancelled` may be slow, and is asked only by the thread that makes the watch.
    explicit Watch(std::function<bool()> is_cancelled) : is_cancelled(std::move(is_cancelled)) {}

    // The seconds since the watch was made. Throws `Cancelled`, in every thread, once the caller has said so.
    double read() {
        const double elapsed = std::chrono::duration<double>(Clock::now() - began).count();
        if (std::this_thread::get_id() == owner && elapsed >= next_question) {
            next_question = elapsed + BETWEEN_QUESTIONS;
            if (!cancelled && is_cancelled()) cancelled = true;
        }
        if (cancelled) throw Cancelled{};
        return elapsed;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr double BETWEEN_QUESTIONS = 0.05;

    const std::function<bool()> is_cancelled;
    const Clock::time_point began = Clock::now();
    const std::thread::id owner = std::this_thread::get_id();
    double next_question = BETWEEN_QUESTIONS;
    std::atomic<bool> cancelled = false;
};

}  // namespace search
