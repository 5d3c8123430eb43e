import java.util.*;

/** slow: takes from the front of a list. fixed: of a deque. near: from the end of the list. */
public class Backlog {
    static long rotate(List<Integer> jobs, int index, int count) {
        for (int i = 0; i < count; i++) jobs.add(jobs.remove(index));
        return jobs.get(0);
    }

    static long rotate(Deque<Integer> jobs, int count) {
        for (int i = 0; i < count; i++) jobs.add(jobs.remove());
        return jobs.peek();
    }

    public static void main(String[] args) throws Exception {
        List<Integer> list = new ArrayList<>();
        for (int i = 0; i < 200_000; i++) list.add(i);
        Deque<Integer> deque = new ArrayDeque<>(list);
        Job.run(args, step -> rotate(list, 0, 120), step -> rotate(deque, 120), step -> rotate(list, list.size() - 1, 2000));
    }
}
