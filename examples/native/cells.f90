! Ranks smooth their cells and add up. uneven: the last rank has nine times the cells of each other. even: all have as many.
module solver
contains
  function smooth(cells) result(x)
    integer :: cells, i
    double precision :: x
    x = 1
    do i = 1, cells
      x = x * 0.999999d0 + 1 / (x + 2)
    end do
  end function
end module

program cells
  use mpi
  use solver
  character(10) :: mode
  integer :: rank, ranks, own, sweep, error
  double precision :: part, total, start
  call get_command_argument(1, mode)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  own = 15000000
  if (mode == 'uneven') own = merge(9, 1, rank == ranks - 1) * (own / (ranks + 8) * ranks)
  start = MPI_Wtime()
  do sweep = 1, 10
    part = smooth(own + sweep)
    call MPI_Allreduce(part, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print '(f0.3, a, f0.0)', MPI_Wtime() - start, ' s, sum ', total
  call MPI_Finalize(error)
end program
