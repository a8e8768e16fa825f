#!/bin/bash
# export, and through it the reader's refusals.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/../harness.sh"
# shellcheck source=tests/made_up.sh
source "$root/tests/made_up.sh"

sample=$root/tests/fixtures/format-1.jsonl

expect_exit 0 sortbench export "$sample" --format csv
expect_equal "$(head -2 stdout)" "\
algo,backend,key,value,dist,order,n,segments,timing,bits,float_order,warp_size,status,role,\
median_ns,low_ns,high_ns,samples,keys_per_second,launches,barriers,warp_exchanges,not_native,\
own_float_order,scratch_bytes,detail,device,commit,date
radix,cuda,u32,none,uniform,asc,1024,none,cold,,,0,ok,contender,11650,11616,11712,3,8.7897e+07,,,,0,,0,,Some GPU,,"
expect_text stdout ',"output 0 is ""odd""'
made_up 't = 9000' 'algos==1+2' 'device=@a,b' largest=32 >formula
expect_exit 0 sortbench export formula
expect_text stdout "'=1+2,cuda"
expect_text stdout "\"'@a,b\""

# Records with the fields that format 1 gained later. Like the first fixture, it is never rewritten.
expect_exit 0 sortbench export "$root/tests/fixtures/format-1-operations.jsonl"
expect_equal "$(cut -d, -f1,15,18,27,30,31,33 stdout)" "\
algo,median_ns,samples,device,op,buffers,calls
auto,9408,35,NVIDIA H100 80GB HBM3,topk:50,,tournament-topk
auto,45792,29,NVIDIA H100 80GB HBM3,,double,partition
cub-radix,113312,17,NVIDIA H100 80GB HBM3,,double,
auto,16496,50,NVIDIA H100 80GB HBM3 --shared-kib 64,argsort,,sample"

head -4 "$sample" >one_device
expect_exit 0 sortbench export one_device one_device --format gbench
expect_equal "$(jq -c '.benchmarks | map(select(.name | startswith("radix/")) | .real_time)' stdout)" \
    '[11712,11616,11650,11712,11616,11650]'
expect_exit 0 sortbench export - --format gbench --medians --algo radix <one_device
expect_equal "$(jq -c '.benchmarks | map([.name, .real_time, .cpu_time, .time_unit, .iterations])' stdout)" \
    '[["radix/cuda/u32/none/uniform/asc/none/cold/1024",11650,11650,"ns",1]]'
made_up 'status = "skipped"' device=Other >untimed
expect_exit 0 sortbench export untimed one_device --format gbench
expect_equal "$(jq -r .context.device stdout)" 'Some GPU'
expect_exit 2 sortbench export "$sample" --format gbench
expect_text stderr 'one device'
export_to_full_disk() { sortbench export "$sample" >/dev/full; }
expect_exit 5 export_to_full_disk

head -c -20 one_device >cut_off
expect_exit 0 sortbench export cut_off
expect_text stderr 'cut_off:4: the last line is cut off'
expect_equal "$(wc -l <stdout)" 3

while IFS='|' read -r edit message; do
    sed "$edit" one_device >bad
    expect_exit 2 sortbench export bad
    expect_text stderr "bad:$message"
done <<'END'
1s/"format":1/"format":2/|1: format 2 is newer
1d|1: a case comes before any run line
2s/}$//|2: not JSON
4s/}$//|4: not JSON
2s/.*/[1]/|2: not a record
2s/"dist":"uniform",//|2: "dist" is missing
2s/"radix"/7/|2: "algo" must be a string
2s/1024/-1/|2: "n" must be a whole number
2s/1024/1.5/|2: "n" must be a whole number
2s/"ok"/"fine"/|2: unknown status 'fine'
2s/11712/"slow"/|2: "samples_ns" must be
2s/:11650/:-1/|2: "median_ns" must be
END
printf 'notes' >not_records
expect_exit 2 sortbench export not_records
expect_exit 2 sortbench export /dev/null
expect_exit 2 sortbench export .

# Operations and buffers add columns at the end, and parts to a benchmark's name.
made_up 't = 9000' largest=64 |
    jq -c 'if .n == 64 then .op = "argsort" | .buffers = "double" else . end' >ops
expect_exit 0 sortbench export ops
expect_equal "$(cut -d, -f7,29- stdout | tr '\n' ' ')" \
    'n,date,op,buffers,any_nan,calls 32,,,,0, 64,,argsort,double,0, '
expect_exit 0 sortbench export ops --format gbench --medians --buffers double
expect_equal "$(jq -r '.benchmarks[].name' stdout)" radix/cuda/u32/none/uniform/asc/none/cold/argsort/double/64

# So does a sort that only calls another, and the earlier columns keep their places.
made_up 't = 9000' largest=64 | jq -c 'if .n == 64 then .calls = "rank" else . end' >calls
expect_exit 0 sortbench export calls
expect_equal "$(cut -d, -f7,29- stdout | tr '\n' ' ')" \
    'n,date,op,buffers,any_nan,calls 32,,,,0, 64,,,,0,rank '
