package problems_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pinn"
	"github.com/gopinn/gopinn/problems"
)

func TestMain(m *testing.M) { enginetest.Main(m, 100) }

func Example() {
	vibration := problems.Vibration()
	settings := vibration.Settings(models.REAct, 0)
	settings.Steps = 3000 // of the paper's 50,000
	solution, err := pinn.Train(context.Background(), vibration.Problem, settings)
	if err != nil {
		log.Fatal(err)
	}
	_, metrics, err := vibration.Scorer().Score(solution, 1)
	fmt.Println(metrics[0].L2 < 0.1, vibration.Published(models.REAct)["l2"], err)
	// Output: true 1.52e-06 <nil>
}
