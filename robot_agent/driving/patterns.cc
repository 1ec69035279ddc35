#include "robot_agent/driving/patterns.h"

#include <deque>
#include <optional>
#include <string>
#include <utility>

namespace koalition {
namespace {

// One stretch at a steady velocity.
struct Move {
  Act act;
  double meters = 0;  // Negative is backwards.
  double angle = 0;
  double done = 0;  // From 0 to 1.
};

std::deque<Move> MovesOf(Pattern pattern) {
  if (pattern == Pattern::kRandom) return {{Act::kPattern, 15}};
  std::deque<Move> moves;
  for (const double size : {0.4, 0.8, 1.2}) {
    if (pattern == Pattern::kCircles) moves.push_back({Act::kPattern, 2 * kPi * size, 2 * kPi});
    for (int side = 0; pattern == Pattern::kRectangles && side < 4; ++side) {
      moves.push_back({Act::kPattern, (side % 2 == 0 ? 2 : 1.4) * size});
      moves.push_back({Act::kLeftTurn, 0, kPi / 2});
    }
  }
  return moves;
}

class PatternDriver : public Behaviour {
 public:
  PatternDriver(Pattern pattern, bool for_ever) : pattern_(pattern), for_ever_(for_ever), moves_(MovesOf(pattern)) {}

  std::optional<Velocity> Step(const Situation& situation) override {
    const double seconds = situation.seconds - std::exchange(seconds_, situation.seconds);
    const Pose step = std::exchange(pose_, situation.pose).StepTo(situation.pose);
    if (begun_ && seconds < 1) Advance(step, seconds, situation);
    if (moves_.empty() && for_ever_) moves_ = MovesOf(pattern_);
    if (moves_.empty()) return std::nullopt;
    const Move& move = moves_.front();
    if (!std::exchange(begun_, true)) situation.Count(move.act);
    if (move.meters == 0) return situation.Turn(move.angle * (1.05 - move.done));
    const double speed = move.meters < 0 ? -0.1 : situation.limits.meters_per_second;
    return Velocity{speed, speed * move.angle / move.meters};
  }

  std::string Activity() const override {
    return pattern_ == Pattern::kRandom    ? "wandering"
           : pattern_ == Pattern::kCircles ? "driving circles"
                                           : "driving rectangles";
  }

 private:
  void Advance(const Pose& step, double seconds, const Situation& situation) {
    Move& move = moves_.front();
    move.done += move.meters != 0  ? step.at.x / move.meters
                 : move.angle != 0 ? step.heading / move.angle
                                   : seconds / 0.3;
    const bool bumped = situation.bump != Bump::kNone && move.act == Act::kPattern;
    if (bumped) move.done += 0.05 / move.meters;  // So that the pattern ends, even for a robot that is boxed in.
    if (move.done >= 1 || situation.bump == Bump::kBehind) {
      moves_.pop_front();
      begun_ = false;
    }
    if (!bumped) return;
    situation.Count(Act::kBumper);
    double angle = situation.bump == Bump::kLeft ? -kPi / 2 : kPi / 2;
    if (pattern_ == Pattern::kRandom) angle = Wrapped(situation.random.Uniform(0.3 * kPi, 1.7 * kPi));
    moves_.insert(moves_.begin(),
                  {{Act::kStop}, {Act::kBack, -0.1}, {angle < 0 ? Act::kRightTurn : Act::kLeftTurn, 0, angle}});
    begun_ = false;
  }

  const Pattern pattern_;
  const bool for_ever_;
  std::deque<Move> moves_;
  bool begun_ = false;  // The first of `moves_`.
  Pose pose_;
  double seconds_ = 0;
};

}  // namespace

std::optional<Pattern> FindPattern(const std::string& name) {
  if (name == "circles") return Pattern::kCircles;
  if (name == "rectangles") return Pattern::kRectangles;
  return name == "random" ? std::optional(Pattern::kRandom) : std::nullopt;
}

std::unique_ptr<Behaviour> MakePattern(Pattern pattern, bool for_ever) {
  return std::make_unique<PatternDriver>(pattern, for_ever);
}

}  // namespace koalition
