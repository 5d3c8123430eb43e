// Assigns repair jobs to service depots by driving time on a JGraphT road network. The fault: it runs a new
// shortest-path search for every depot and job, where one search from each depot would serve all of its jobs.
import java.util.*;
import org.jgrapht.Graph;
import org.jgrapht.alg.connectivity.ConnectivityInspector;
import org.jgrapht.alg.interfaces.ShortestPathAlgorithm.SingleSourcePaths;
import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleWeightedGraph;

public class EngineerCallouts {
    static final int DISTRICTS = 8, SIDE = 70, DEPOTS = 5, JOBS = 52;
    static boolean slow;

    record Job(int junction, int urgency, int minutes) {}

    static Graph<Integer, DefaultWeightedEdge> roads(Random random) {
        Graph<Integer, DefaultWeightedEdge> roads = new SimpleWeightedGraph<>(DefaultWeightedEdge.class);
        for (int v = 0; v < SIDE * SIDE; v++) {
            roads.addVertex(v);
            if (v % SIDE > 0) roads.setEdgeWeight(roads.addEdge(v - 1, v), 20 + random.nextInt(100));
            if (v >= SIDE) roads.setEdgeWeight(roads.addEdge(v - SIDE, v), 20 + random.nextInt(100));
        }
        if (!new ConnectivityInspector<>(roads).isConnected()) throw new IllegalStateException("roads are cut");
        return roads;
    }

    static List<Job> openJobs(Random random) {
        List<Job> jobs = new ArrayList<>();
        for (int i = 0; i < JOBS; i++) {
            jobs.add(new Job(random.nextInt(SIDE * SIDE), random.nextInt(4), 15 + random.nextInt(90)));
        }
        jobs.sort(Comparator.comparingInt(Job::urgency).reversed());
        return jobs;
    }

    static double[] drivingSeconds(Graph<Integer, DefaultWeightedEdge> roads, int depot, List<Job> jobs) {
        DijkstraShortestPath<Integer, DefaultWeightedEdge> router = new DijkstraShortestPath<>(roads);
        SingleSourcePaths<Integer, DefaultWeightedEdge> paths = slow ? null : router.getPaths(depot);
        double[] seconds = new double[jobs.size()];
        for (int j = 0; j < seconds.length; j++) {
            int junction = jobs.get(j).junction();
            seconds[j] = slow ? router.getPathWeight(depot, junction) : paths.getWeight(junction);
        }
        return seconds;
    }

    static long assign(double[][] seconds, List<Job> jobs) {
        double[] booked = new double[DEPOTS];
        long plan = 0;
        for (int j = 0; j < jobs.size(); j++) {
            int best = 0;
            for (int d = 1; d < DEPOTS; d++) {
                if (booked[d] / 4 + seconds[d][j] < booked[best] / 4 + seconds[best][j]) best = d;
            }
            booked[best] += 2 * seconds[best][j] + 60 * jobs.get(j).minutes();
            plan = plan * 31 + best + (long) booked[best];
        }
        return plan;
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(5);
        long checksum = 0;
        for (int district = 0; district < DISTRICTS; district++) {
            Graph<Integer, DefaultWeightedEdge> roads = roads(random);
            List<Job> jobs = openJobs(random);
            double[][] seconds = new double[DEPOTS][];
            for (int d = 0; d < DEPOTS; d++) seconds[d] = drivingSeconds(roads, random.nextInt(SIDE * SIDE), jobs);
            checksum = checksum * 131 + assign(seconds, jobs);
        }
        System.out.println("checksum " + checksum);
    }
}
