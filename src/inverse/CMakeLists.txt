hailpinn_layer(inverse
  SOURCES assessment.cpp bootstrap.cpp clocks.cpp covariance.cpp demand.cpp first_contact.cpp
          identify.cpp joint_problem.cpp misfit.cpp pinn.cpp prediction.cpp problem.cpp profile.cpp refine.cpp
          record_network.cpp regression.cpp two_phase.cpp series.cpp setup.cpp shooting.cpp sketch.cpp synthetic.cpp window_basis.cpp
          description.cpp discover.cpp lasso.cpp linearised.cpp network_growth.cpp
          network_layout.cpp proposals.cpp unknown.cpp
  USES learn physics)
