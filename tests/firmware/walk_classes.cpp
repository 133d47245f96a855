/* Templates, virtual calls and exceptions. */
#include "walk_work.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace
{

volatile uint32_t sink;

#ifdef THROWS
volatile bool throws = true;
#else
volatile bool throws = false;
#endif

struct Refusal {
    uint32_t code;
};

struct Step {
    virtual ~Step() = default;
    virtual uint32_t run(uint32_t input) const = 0;
};

struct Sorter : Step {
    uint32_t run(uint32_t input) const override
    {
        std::vector<uint32_t> numbers;
        for (uint32_t i = 0; i < 24; i++) {
            numbers.push_back((i + input) * 2654435761U);
        }
        std::sort(numbers.begin(), numbers.end(), std::greater<uint32_t>());
        return numbers[3];
    }
};

struct Counter : Step {
    uint32_t run(uint32_t input) const override
    {
        std::map<std::string, uint32_t> counts;
        for (uint32_t i = 0; i < 8; i++) {
            counts[std::string(i % 3 * 9 + 1, char('a' + (i + input) % 5))]++;
        }
        if (throws && input % 2 == 0) {
            throw Refusal{input};
        }
        return counts.size();
    }
};

__attribute__((noinline)) void run_steps(const std::function<void(uint32_t)> &take, uint32_t input)
{
    std::unique_ptr<Step> steps[] = {std::make_unique<Sorter>(), std::make_unique<Counter>()};
    for (const auto &step : steps) {
        take(step->run(input));
    }
}

} // namespace

void walk_round(uint32_t round)
{
    try {
        run_steps([](uint32_t result) { sink = walk_recursion(result % 4); }, round);
    } catch (const Refusal &refusal) {
        sink = walk_arrays(refusal.code % 4 + 1);
    }
    walk_libc(round);
}
