// The benchmarks' models on SimGrid. benches/speed/peers.rs runs this, and says what goes in and comes out.

#include <cstdio>
#include <ctime>
#include <deque>
#include <filesystem>
#include <fstream>
#include <simgrid/s4u.hpp>

namespace sg = simgrid::s4u;

static double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

static void print(double start, size_t count, double answer) {
    std::printf("%.17g %zu %.17g\n", cpu_seconds() - start, count, answer);
}

static void hold(sg::Engine &engine, sg::NetZone *zone, size_t pending, const std::vector<double> &delays) {
    sg::Host *host = zone->create_host("host", 1.0);
    zone->seal();
    size_t used = 0;
    double start = 0;
    for (size_t sleeper = 0; sleeper < pending; sleeper++) {
        sg::Actor::create("sleeper", host, [&] {
            while (used < delays.size()) {
                const double delay = delays[used++];
                if (used == pending) start = cpu_seconds();
                if (used == delays.size()) print(start, used - pending, sg::Engine::get_clock());
                sg::this_actor::sleep_for(delay);
            }
        });
    }
    engine.run();
}

// An actor for each server, fed through a semaphore: a mailbox would have SimGrid simulate a network as well.
static void fifo(sg::Engine &engine, sg::NetZone *zone, size_t count, const std::vector<double> &numbers) {
    struct Task {
        double arrival, service;
    };
    struct Server {
        sg::Host *host;
        std::deque<Task> queue;
        sg::SemaphorePtr waiting = sg::Semaphore::create(0);
    };
    std::vector<Server> servers(count);
    for (size_t index = 0; index < count; index++) servers[index].host = zone->create_host(std::to_string(index), 1e9);
    zone->seal();

    size_t completed = 0;
    double start = 0, response = 0;
    const sg::SemaphorePtr finished = sg::Semaphore::create(0);
    for (Server &server : servers) {
        sg::Actor::create("server", server.host, [&] {
            while (true) {
                server.waiting->acquire();
                const Task task = server.queue.front();
                server.queue.pop_front();
                sg::this_actor::execute(task.service * 1e9);
                response += sg::Engine::get_clock() - task.arrival;
                if (++completed == numbers.size() / 3) finished->release();
            }
        })->daemonize();
    }
    sg::Actor::create("source", servers[0].host, [&] {
        start = cpu_seconds();
        for (size_t index = 0; index < numbers.size(); index += 3) {
            sg::this_actor::sleep_until(numbers[index]);
            Server &server = servers[static_cast<size_t>(numbers[index + 2])];
            server.queue.push_back({numbers[index], numbers[index + 1]});
            server.waiting->release();
        }
        finished->acquire();
        print(start, completed, response / static_cast<double>(completed));
    });
    engine.run();
}

int main(int argc, char **argv) {
    sg::Engine engine(&argc, argv);
    if (argc != 4) return 2;
    // Its manual's advice for many actors.
    sg::Engine::set_config("contexts/stack-size:64");
    sg::Engine::set_config("contexts/guard-size:0");
    std::vector<double> numbers(std::filesystem::file_size(argv[3]) / sizeof(double));
    std::ifstream(argv[3], std::ios::binary).read(reinterpret_cast<char *>(numbers.data()), numbers.size() * sizeof(double));
    const auto model = std::string(argv[1]) == "hold" ? hold : fifo;
    model(engine, sg::create_empty_zone("cluster"), std::stoul(argv[2]), numbers);
}
