// The C++ library: containers, virtual calls and exceptions, over heap blocks with padding and spare room.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};

struct Square : Shape {
    explicit Square(int side) : side(side) {
        if (side < 0) throw std::invalid_argument("side " + std::to_string(side));
    }
    double area() const override { return side * side; }
    int side;
};

int main() {
    std::vector<int> numbers(70);
    std::iota(numbers.begin(), numbers.end(), -3);
    for (int &each : numbers) each = each * each * 31 % 101;
    std::sort(numbers.begin(), numbers.end(), std::greater<>());
    std::map<std::string, int> counts;
    std::unordered_map<char, std::optional<long>> seen;
    std::set<long> distinct(numbers.begin(), numbers.end());
    std::vector<bool> odd;
    std::vector<std::variant<char, double, std::string>> mixed;
    for (int i = 0; i < 70; i += 4) {
        counts[std::string(numbers[i] % 30, 'a' + i % 3)]++;
        seen['a' + i % 5] = i % 3 ? std::optional<long>(i) : std::nullopt;
        odd.push_back(numbers[i] & 1);
        i % 8 ? mixed.emplace_back('c') : mixed.emplace_back(std::to_string(i));
    }
    std::ostringstream text;
    for (const auto &[name, count] : counts) text << name.size() << ':' << count << ' ';
    text << distinct.size() << ' ' << seen['b'].value_or(-1) << ' ' << std::count(odd.begin(), odd.end(), true) << ' ' << 0.1 * numbers[9];
    std::printf("%s %s\n", text.str().c_str(), std::get<std::string>(mixed[4]).c_str());

    std::vector<std::shared_ptr<Shape>> shapes;
    try {
        for (int side = 3;; side--) shapes.push_back(std::make_shared<Square>(side));
    } catch (const std::exception &error) {
        std::printf("%s after %zu, %g\n", error.what(), shapes.size(), dynamic_cast<Square &>(*shapes[0]).area());
    }
    return std::accumulate(numbers.begin(), numbers.end(), 0) % 100;
}
