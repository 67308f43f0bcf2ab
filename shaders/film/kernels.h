// The kernels that work on the film. The includer defines WEFT_KERNEL.
#include "film/accumulate.h"
#include "film/control.h"
#include "film/listing.h"
#include "film/single_launch.h"
#include "film/snapshot.h"

WEFT_KERNEL(start_film, FilmView)
WEFT_KERNEL(select_again, FilmView)
WEFT_KERNEL(store_launch, StoredLaunch)
WEFT_KERNEL(begin_launch, FilmView)
WEFT_KERNEL(accumulate, FilmView)
WEFT_KERNEL(end_launch, FilmView)
WEFT_KERNEL(meter_film, FilmView)
WEFT_KERNEL(adopt_metering, FilmView)
WEFT_KERNEL(rejudge_pixels, FilmView)
WEFT_KERNEL(estimate_errors, FilmView)
WEFT_KERNEL(rank_pixels, FilmView)
WEFT_KERNEL(plan_pass, FilmView)
WEFT_KERNEL(compact_list, FilmView)
WEFT_KERNEL(report_launch, FilmView)
WEFT_KERNEL(plan_single_launch, FilmView)
WEFT_KERNEL(resolve_single_launch, SnapshotArguments)
WEFT_KERNEL(take_snapshot, SnapshotArguments)
WEFT_KERNEL(clear_stop_flags, SnapshotView)
