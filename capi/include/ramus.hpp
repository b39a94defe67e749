// Ramus for games in C++17: owners for what ramus.h hands out, and a host as a class. It needs neither exceptions nor
// RTTI, so what can fail returns a ramus_status.
//
// An owner converts to its pointer, so all of ramus.h and of a generated header takes it. `out()` goes where they
// give a new one.
#ifndef RAMUS_HPP
#define RAMUS_HPP

#include <memory>
#include <utility>

#include "ramus.h"

namespace ramus {

/// Owns a `T`, or nothing. It must not be destroyed, assigned or given to `out()` while a call is inside it.
template <class T, auto Free>
class Owner {
public:
    Owner() = default;
    explicit Owner(T *owned) : owned_(owned) {}
    Owner(Owner &&other) noexcept : owned_(other.release()) {}
    Owner &operator=(Owner &&other) noexcept {
        Free(std::exchange(owned_, other.release()));
        return *this;
    }
    ~Owner() { Free(owned_); }

    T *get() const { return owned_; }
    operator T *() const { return owned_; }
    T *release() { return std::exchange(owned_, nullptr); }

    /// Frees what it holds, and gives the place for a new one.
    T **out() {
        Free(release());
        return &owned_;
    }

private:
    T *owned_ = nullptr;
};

using Program = Owner<ramus_program, ramus_program_free>;
using Ring = Owner<ramus_ring, ramus_ring_free>;
using Debugger = Owner<ramus_debugger, ramus_debugger_free>;

/// Owns a snapshot or a recording.
class Bytes {
public:
    Bytes() = default;
    Bytes(Bytes &&other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
    Bytes &operator=(Bytes &&other) noexcept {
        ramus_bytes_free(std::exchange(bytes_, std::exchange(other.bytes_, {})));
        return *this;
    }
    ~Bytes() { ramus_bytes_free(bytes_); }

    const uint8_t *data() const { return bytes_.data; }
    size_t size() const { return bytes_.length; }

    /// Frees what it holds, and gives the place for new bytes.
    ramus_bytes *out() {
        ramus_bytes_free(std::exchange(bytes_, {}));
        return &bytes_;
    }

private:
    ramus_bytes bytes_{};
};

/// The batches of one crowd in one tick, for any threads.
template <class Host>
class Batches {
public:
    Batches(const ramus_batches *batches, size_t count) : batches_(batches), count_(count) {}

    size_t size() const { return count_; }
    ramus_status tick(size_t index, Host &host) const { return ramus_batch_tick(batches_, index, std::addressof(host)); }

private:
    const ramus_batches *batches_;
    size_t count_;
};

namespace detail {

template <auto Method, class Host, class Type = decltype(Method)>
struct Adapter;

template <auto Method, class Host, class Result, class Class, class... Args, bool NoExcept>
struct Adapter<Method, Host, Result (Class::*)(ramus_call &, Args...) noexcept(NoExcept)> {
    static Result call(void *user, ramus_call *call, Args... args) noexcept {
        Class *host = static_cast<Host *>(user);
        return (host->*Method)(*call, args...);
    }
};

template <auto Method, class Host, class Result, class Class, class... Args, bool NoExcept>
struct Adapter<Method, Host, Result (Class::*)(ramus_call &, Args...) const noexcept(NoExcept)> {
    static Result call(void *user, ramus_call *call, Args... args) noexcept {
        const Class *host = static_cast<const Host *>(user);
        return (host->*Method)(*call, args...);
    }
};

/// What a crowd and a population have alike.
template <class Host, class T, auto Free, auto Tick, auto TickInBatches, auto TakeEvents, auto Mail>
class Ticked : public Owner<T, Free> {
public:
    using Owner<T, Free>::Owner;

    ramus_status tick(Host &host, ramus_duration dt) { return Tick(*this, std::addressof(host), dt); }

    /// `host.schedule(ramus::Batches<Host>)` ticks the batches on its threads, and returns when they are done.
    ramus_status tick_in_batches(Host &host, ramus_duration dt, size_t most) {
        const auto schedule = [](void *user, const ramus_batches *batches, size_t count) noexcept {
            static_cast<Host *>(user)->schedule(Batches<Host>(batches, count));
        };
        return TickInBatches(*this, std::addressof(host), dt, most, schedule);
    }

    /// Calls `visit(const ramus_event &)` for each.
    template <class Visit>
    ramus_status take_events(Visit visit) {
        return TakeEvents(*this, forward_to<Visit, ramus_event>, std::addressof(visit));
    }

    /// Calls `visit(const ramus_mail &)` for each.
    template <class Visit>
    ramus_status mail(Visit visit) {
        return Mail(*this, forward_to<Visit, ramus_mail>, std::addressof(visit));
    }

private:
    template <class Visit, class Item>
    static void forward_to(void *visit, const Item *item) noexcept {
        (*static_cast<Visit *>(visit))(*item);
    }
};

} // namespace detail

/// A member function `Result (ramus_call &, arguments...)` as a callback: for a member of a generated host, or without
/// arguments for a ramus_binding. `Host` is the class that the crowd is ticked with, which may have inherited it.
template <class Host, auto Method>
inline constexpr auto method = &detail::Adapter<Method, Host>::call;

/// Owns a crowd whose callbacks get a `Host` as their `user`.
template <class Host>
class Crowd : public detail::Ticked<Host, ramus_crowd, ramus_crowd_free, ramus_crowd_tick, ramus_crowd_tick_in_batches,
                                    ramus_crowd_take_events, ramus_crowd_mail> {
public:
    using Crowd::Ticked::Ticked;

    ramus_status remove(Host &host, ramus_agent agent) { return ramus_crowd_remove(*this, std::addressof(host), agent); }

    ramus_status reload(Host &host, const ramus_program *program, ramus_carried *carried = nullptr) {
        return ramus_crowd_reload(*this, std::addressof(host), program, carried);
    }
};

/// Owns a population of such crowds.
template <class Host>
class Population
    : public detail::Ticked<Host, ramus_population, ramus_population_free, ramus_population_tick,
                            ramus_population_tick_in_batches, ramus_population_take_events, ramus_population_mail> {
public:
    using Population::Ticked::Ticked;

    ramus_status add(Crowd<Host> &crowd) { return ramus_population_add(*this, crowd); }

    ramus_status reload(Host &host, ramus_program *const *programs, size_t count, ramus_carried *carried = nullptr) {
        return ramus_population_reload(*this, std::addressof(host), programs, count, carried);
    }
};

} // namespace ramus

#endif
