/*
 * Forces, fused with the integration, so that a step reads and writes each atom once.
 *
 * An atom has one lane, or two where one would leave the card short of threads. Either way the first and
 * second halves of its rounds are summed apart and then added, so the choice does not change a bit.
 */
#include "kernels/md/launch.cuh"
#include "kernels/md/tiles.cuh"

using namespace gb_md_device;

namespace
{

/* To the last bit or so. A squared distance needs none of a division's care for tiny and huge numbers. */
__device__ float reciprocal(float value)
{
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
    return result;
}

__device__ double reciprocal(double value)
{
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
    const double error = fma(-value, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
}

/* One atom's sums over its neighbours. What a kernel does not use, the compiler drops. */
template <typename Real>
struct Sums {
    Real force_over_48[3], half_energy;
    int pairs;

    __device__ void add(const Point<Real> &self, const Point<Real> &other)
    {
        Real apart[3];
        for (int axis = 0; axis < 3; axis++)
            apart[axis] = self.at[axis] - other.at[axis];
        const Real r2 = fma(apart[2], apart[2], fma(apart[1], apart[1], apart[0] * apart[0]));
        const Real inverse2 = reciprocal(r2), inverse4 = inverse2 * inverse2, inverse6 = inverse4 * inverse2;
        const Real push = inverse4 * inverse4 * fma(inverse4, inverse2, Real(-0.5));
        if (!(r2 < Real(GB_MD_CUTOFF * GB_MD_CUTOFF)))
            return;
        for (int axis = 0; axis < 3; axis++)
            force_over_48[axis] = fma(push, apart[axis], force_over_48[axis]);
        half_energy += 2 * inverse6 * (inverse6 - 1);
        pairs++;
    }

    __device__ void add(const Sums &other)
    {
        for (int axis = 0; axis < 3; axis++)
            force_over_48[axis] += other.force_over_48[axis];
        half_energy += other.half_energy;
        pairs += other.pairs;
    }
};

template <typename Vector>
__device__ unsigned word_in(const Vector &vector, int index)
{
    unsigned words[sizeof vector / sizeof(unsigned)];
    memcpy(words, &vector, sizeof vector);
    return words[index];
}

/* A lane's share of an atom's list: every round whole, or one half of each. */
template <int lanes>
struct ListReader {
    using Entries = std::conditional_t<lanes == 1, uint4, uint2>;
    static constexpr int halves = 2 / lanes;
    static constexpr int round_stride = tile_slots * lanes;
    static constexpr int rounds_ahead = 2;
    static constexpr int usual_rounds = 10; /* all but the longest lists end within this many */

    const Entries *next = nullptr;
    Entries ahead[rounds_ahead] = {};
    int rounds = 0;

    __device__ void open(const gb_md_tiles &tiles, unsigned tile)
    {
        next = reinterpret_cast<const Entries *>(list_of(tiles, tile, 0)) + threadIdx.x;
        rounds = tiles.rounds[tile * tile_slots + threadIdx.x / lanes];
        for (int i = 0; i < rounds_ahead; i++, next += round_stride)
            ahead[i] = __ldcs(next);
    }

    /* Keeps device memory busy while the block waits for its halo. One lane asks for each 32-byte sector. */
    __device__ void prefetch() const
    {
        if (threadIdx.x % (32 / sizeof(Entries)) == 0)
            for (int i = 0; i < usual_rounds - rounds_ahead; i++)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(next + i * round_stride));
    }

    /* Calls take(half, entry) for each entry in order, where a lane's first half is 0. */
    template <typename Take>
    __device__ void read(Take take)
    {
#pragma unroll 1
        for (; rounds > 0; next += rounds_ahead * round_stride)
#pragma unroll
            for (int i = 0; i < rounds_ahead; i++) {
#pragma unroll
                for (int word = 0; word < 2 * halves; word++) {
                    take(word / 2, word_in(ahead[i], word) & 0xffff);
                    take(word / 2, word_in(ahead[i], word) >> 16);
                }
                if (rounds > rounds_ahead)
                    ahead[i] = __ldcs(next + i * round_stride);
                if (--rounds == 0)
                    break;
            }
    }
};

/* By a whole warp. With two lanes, only the force is the whole atom's. */
template <typename Real, int lanes>
__device__ Sums<Real> sum_list(ListReader<lanes> &list, const Halo<Real> &halo, const Point<Real> &self)
{
    Sums<Real> halves[2] = {};
    list.read([&](int half, unsigned entry) { halves[half].add(self, halo.get(entry)); });
    for (int axis = 0; axis < 3 && lanes == 2; axis++)
        halves[1].force_over_48[axis] = __shfl_xor_sync(all_lanes, halves[0].force_over_48[axis], 1);
    halves[0].add(halves[1]);
    return halves[0];
}

template <typename Real>
struct Atom {
    Point<Real> point;
    Real velocity[3];
    Sums<Real> sums;
};

/* By a whole block: this thread's atom, with its forces summed and applied. True in an atom's first lane. */
template <typename Real, int lanes>
__device__ bool kick_atom(const gb_md_tiles &tiles, unsigned tile, double kick, Atom<Real> &atom)
{
    __shared__ Halo<Real> halo;
    const unsigned slot = threadIdx.x / lanes;
    const bool occupied = slot < tiles.atom_counts[tile];
    const HaloReader<Real, tile_slots * lanes> reader(tiles, tile);
    ListReader<lanes> list;
    if (occupied)
        list.open(tiles, tile);
    take_turn();
    reader.read(tiles, [&](unsigned halo_slot, const Point<Real> &point) { halo.put(halo_slot, point); });
    if (occupied)
        list.prefetch();
    __syncthreads();

    atom = {halo.get((padding_slots + slot) * entry_scale)};
    if (occupied) {
        atom.point.atom = point_in<Real>(tiles.atoms, tile, slot).atom;
        for (int axis = 0; axis < 3; axis++)
            atom.velocity[axis] = velocity_in<Real>(tiles.atoms, tile, slot, axis);
    }
    atom.sums = sum_list(list, halo, atom.point);
    for (int axis = 0; axis < 3; axis++)
        atom.velocity[axis] = fma(Real(48 * kick), atom.sums.force_over_48[axis], atom.velocity[axis]);
    return occupied && threadIdx.x % lanes == 0;
}

template <typename Real, int lanes>
constexpr int step_blocks = lanes == 1 ? resident_blocks<Real> : resident_blocks<float> / lanes;

template <typename Real, int lanes>
__global__ __launch_bounds__(lanes *tile_slots, step_blocks<Real, lanes>) void step(gb_md_tiles tiles,
                                                                                    int first, double kick)
{
    const int unwrapped = first + int(blockIdx.x);
    const unsigned tile = unwrapped < tiles.count ? unwrapped : unwrapped - tiles.count;
    const unsigned slot = threadIdx.x / lanes;
    Atom<Real> atom;
    if (!kick_atom<Real, lanes>(tiles, tile, kick, atom))
        return;
    for (int axis = 0; axis < 3; axis++) {
        velocity_in<Real>(tiles.atoms, tile, slot, axis) = atom.velocity[axis];
        atom.point.at[axis] = fma(Real(GB_MD_TIME_STEP), atom.velocity[axis], atom.point.at[axis]);
    }
    point_in<Real>(tiles.spare, tile, slot) = atom.point;
    if (tile == 0 && slot == 0)
        atomicAdd(tiles.arrays.steps_taken, 1U);
}

template <typename Real>
__global__ __launch_bounds__(tile_slots) void finish(gb_md_tiles tiles, double kick)
{
    Atom<Real> atom;
    if (!kick_atom<Real, 1>(tiles, blockIdx.x, kick, atom))
        return;
    gb_md_motion &motion = tiles.arrays.motion[atom.point.atom];
    gb_md_interaction &interaction = tiles.arrays.interaction[atom.point.atom];
    for (int axis = 0; axis < 3; axis++) {
        motion.position[axis] = gb_md_position(tiles.grid, blockIdx.x, axis, atom.point.at[axis]);
        motion.velocity[axis] = atom.velocity[axis];
        interaction.force[axis] = 48 * atom.sums.force_over_48[axis];
    }
    interaction.energy = atom.sums.half_energy;
    interaction.pairs = atom.sums.pairs;
}

} // namespace

/* A step opens its lists before it awaits the launch before it, so it must not overlap their building. */
int gb_md_enqueue_step(const gb_md_tiles *tiles, int first, int count, double kick, bool new_lists,
                       void *stream)
{
    const unsigned lanes = tiles->count <= fewest_resident_blocks * tiles->sms ? 2 : 1;
    const auto kernel = lanes == 1 ? of_type(tiles, step<float, 1>, step<double, 1>)
                                   : of_type(tiles, step<float, 2>, step<double, 2>);
    launch(kernel, {unsigned(count), lanes * tile_slots, tiles->overlaps && !new_lists}, stream, *tiles,
           first, kick);
    return cudaGetLastError();
}

int gb_md_enqueue_finish(const gb_md_tiles *tiles, double kick, void *stream)
{
    launch(of_type(tiles, finish<float>, finish<double>), {unsigned(tiles->count), tile_slots}, stream,
           *tiles, kick);
    return cudaGetLastError();
}
