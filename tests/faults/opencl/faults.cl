// Each NAME has two kernels, NAME_faulty and NAME_fixed, which run as 2 work-groups of 32. `in`
// holds 0 to 63 and is read-only; `out` has room for 64 and starts unwritten.

#define BUFFERS global const int *in, global int *out
#define GROUP 32
#define COUNT 64

kernel void read_past_end_faulty(BUFFERS) {
  const int i = get_global_id(0);
  out[i] = in[i + 1];  // read_past_end: out-of-bounds
}
kernel void read_past_end_fixed(BUFFERS) {
  const int i = get_global_id(0);
  out[i] = i + 1 < COUNT ? in[i + 1] : 0;
}

kernel void write_past_end_faulty(BUFFERS) {
  const int i = get_global_id(0);
  out[2 * i] = in[i];  // write_past_end: out-of-bounds
}
kernel void write_past_end_fixed(BUFFERS) {
  const int i = get_global_id(0);
  if (2 * i < COUNT) out[2 * i] = in[i];
}

kernel void local_overrun_faulty(BUFFERS) {
  local int tile[GROUP];
  tile[get_global_id(0)] = 1;  // local_overrun: out-of-bounds
}
kernel void local_overrun_fixed(BUFFERS) {
  local int tile[GROUP];
  tile[get_local_id(0)] = 1;
}

kernel void private_overrun_faulty(BUFFERS) {
  int bins[4];
  for (int k = 0; k <= 4; ++k) bins[k] = k;  // private_overrun: out-of-bounds
  out[get_global_id(0)] = bins[3];
}
kernel void private_overrun_fixed(BUFFERS) {
  int bins[4];
  for (int k = 0; k < 4; ++k) bins[k] = k;
  out[get_global_id(0)] = bins[3];
}

kernel void read_only_buffer_faulty(global int* in, global int* out) {
  in[get_global_id(0)] = 1;  // read_only_buffer: out-of-bounds
}
kernel void read_only_buffer_fixed(global int* in, global int* out) { out[get_global_id(0)] = 1; }

kernel void vector_cast_faulty(BUFFERS) {
  const int4 four = *(global const int4*)(in + 1);  // vector_cast: misaligned
  out[get_global_id(0)] = four.x;
}
kernel void vector_cast_fixed(BUFFERS) {
  const int4 four = vload4(0, in + 1);
  out[get_global_id(0)] = four.x;
}

kernel void unwritten_buffer_faulty(BUFFERS) {
  const int i = get_global_id(0);
  out[i] += in[i];  // unwritten_buffer: uninitialized-read
}
kernel void unwritten_buffer_fixed(BUFFERS) {
  const int i = get_global_id(0);
  out[i] = 0;
  out[i] += in[i];
}

kernel void unwritten_local_faulty(BUFFERS) {
  local int tile[GROUP];
  const int i = get_local_id(0);
  if (i < GROUP / 2) tile[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[i];  // unwritten_local: uninitialized-read
}
kernel void unwritten_local_fixed(BUFFERS) {
  local int tile[GROUP];
  const int i = get_local_id(0);
  tile[i] = i < GROUP / 2 ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[i];
}

kernel void unset_condition_faulty(BUFFERS) {
  int largest;
  if (in[0] > largest) out[get_global_id(0)] = 1;  // unset_condition: uninitialized-read
}
kernel void unset_condition_fixed(BUFFERS) {
  int largest = -1;
  if (in[0] > largest) out[get_global_id(0)] = 1;
}

kernel void missing_barrier_faulty(BUFFERS) {
  local int tile[GROUP];
  const int i = get_local_id(0);
  tile[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[i] = in[i];
  out[get_global_id(0)] = tile[GROUP - 1 - i];  // missing_barrier: race
}
kernel void missing_barrier_fixed(BUFFERS) {
  local int tile[GROUP];
  const int i = get_local_id(0);
  tile[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[GROUP - 1 - i];
}

kernel void between_groups_faulty(BUFFERS) {
  out[get_local_id(0)] = in[get_global_id(0)];  // between_groups: race
}
kernel void between_groups_fixed(BUFFERS) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void same_value_faulty(BUFFERS) {
  out[0] = 1;  // same_value: race
}
kernel void same_value_fixed(BUFFERS) {
  if (get_global_id(0) == 0) out[0] = 1;
}

kernel void plain_sum_faulty(BUFFERS) {
  local int sum;
  if (get_local_id(0) == 0) sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum += in[get_global_id(0)];  // plain_sum: race
}
kernel void plain_sum_fixed(BUFFERS) {
  local int sum;
  if (get_local_id(0) == 0) sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&sum, in[get_global_id(0)]);
}

kernel void skipped_barrier_faulty(BUFFERS) {
  if (get_local_id(0) < GROUP / 2) {
    barrier(CLK_LOCAL_MEM_FENCE);  // skipped_barrier: barrier-divergence
  }
}
kernel void skipped_barrier_fixed(BUFFERS) {
  if (get_group_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void two_barriers_faulty(BUFFERS) {
  if (get_local_id(0) == 0) {
    barrier(CLK_LOCAL_MEM_FENCE);
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);  // two_barriers: barrier-divergence
  }
}
kernel void two_barriers_fixed(BUFFERS) { barrier(CLK_LOCAL_MEM_FENCE); }

// The host makes the other faults, around this kernel.
kernel void copy(BUFFERS) { out[get_global_id(0)] = in[get_global_id(0)]; }
